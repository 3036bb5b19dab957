// The end of the responder's stream of packets. Each wanted reply must come, in order, and not
// before the writes ahead of it are visible. An ACK may be left out if the next one stands for it.
module tb_reply_sink
  import nic_pkg::*;
  import nic_responder_pkg::*;
  import tb_pkg::*;
  import tb_peer_pkg::*;
(
    input  logic      clk_i,
    input  logic      valid_i,
    output logic      ready_o,
    input  outgoing_t packet_i,
    input  int        visible_i  // how much has been written and flushed
);
  tb_stall #(outgoing_t) u_stall (clk_i, valid_i, ready_o, packet_i);

  reply_t replies[$];
  int needs[$];
  int merged = 0;

  function automatic void want(reply_t reply, int written);
    replies.push_back(reply);
    needs.push_back(written);
    owed++;
  endfunction

  function automatic logic is_ack(reply_t reply);
    return reply.opcode == 8'h11 && reply.syndrome == 8'h1f;
  endfunction

  function automatic logic is_packet_of(reply_t reply);
    int length = reply.opcode == 8'h0e ? 0 : reply.opcode == 8'h12 ? 12 : 4;
    logic [95:0] extension =
        {reversed(reply.value), 32'(reversed({reply.syndrome, reply.message, 32'd0}))};
    return packet_i.discard == reply.discard && packet_i.channel == reply.channel &&
        packet_i.via == (reply.port ? ViaSecond : ViaFirst) &&
        packet_i.opcode == reply.opcode && packet_i.psn == reply.psn &&
        packet_i.payload_bytes == reply.payload_bytes &&
        (packet_i.payload_lane == reply.payload_lane || reply.payload_bytes == '0) &&
        int'(packet_i.extension_bytes) == length &&
        packet_i.extension == (512'(extension) & lanes_in(0, length, 0));
  endfunction

  function automatic void take();
    reply_t reply, next;
    logic found = 1'b0, may_merge = 1'b1;
    while (!found && may_merge && replies.size() != 0) begin
      reply = replies[0];
      check(visible_i >= needs[0], "a reply waits until earlier writes are visible");
      void'(replies.pop_front());
      void'(needs.pop_front());
      owed--;
      seen++;
      next = replies[0];
      found = is_packet_of(reply);
      may_merge = is_ack(reply) && is_ack(next) && next.channel == reply.channel &&
          next.psn == reply.psn + 1'b1;
      merged += int'(!found);
    end
    if (!found) begin
      check(1'b0, $sformatf("the reply is %h %h on %0d, and not %h %h on %0d: %h", reply.opcode,
                            reply.psn, reply.channel, packet_i.opcode, packet_i.psn,
                            packet_i.channel, packet_i.extension[95:0]));
    end
  endfunction

  always @(posedge clk_i) if (valid_i && ready_o && !resetting) take();
endmodule
