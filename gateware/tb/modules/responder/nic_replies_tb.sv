// Replies leave in order and only after a flush has followed the writes before them. Runs of ACKs
// merge, and flushes keep their distance.
module nic_replies_tb
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
  import tb_pkg::*;
  import tb_memory_pkg::*;
(
    input logic clk_i
);
  localparam int Interval = 8;

  logic rst_i, valid_i, ready_o, request_valid_o, request_ready_i, completion_valid_i;
  logic valid_o, ready_i, visible_o, idle_o;
  executed_t executed_i;
  logic [63:0] written_i = 64'h1234_5678_9abc;
  read_request_t request_o, requests[1];
  dma_completion_t completion_i;
  outgoing_t packet_o;

  assign requests[0] = request_o;

  nic_replies #(.Interval(Interval), .Depth(32)) u_dut (.*);
  tb_run #(.LeastSeen(3000)) u_run (clk_i, rst_i, idle_o, '0);
  tb_source #(executed_t) u_in (clk_i, valid_i, ready_o, executed_i);
  tb_reads u_bus (
      clk_i, request_valid_o, request_ready_i, requests, completion_valid_i, completion_i
  );
  tb_reply_sink u_out (clk_i, valid_o, ready_i, packet_o, u_bus.bytes_flushed);

  executed_t previous = '0;

  // Each write counts as one byte.
  function automatic void add_executed();
    executed_t executed = executed_t'(noise());
    reply_t reply = executed.reply;
    reply.opcode = one_in(3) ? 8'(pick('h0d, 'h12)) : Acknowledge;
    reply.syndrome = one_in(8) ? 8'(pick('h60, 'h63)) : SyndromeAck;
    if (!one_in(8)) reply.channel = previous.reply.channel;
    reply.psn = previous.reply.psn + psn_t'(one_in(6) ? pick(-2, 2) : 1);
    if (reply.opcode >= Acknowledge) {reply.discard, reply.payload_bytes} = '0;
    executed.reply = reply;
    executed.replies = !one_in(6) || !previous.replies;
    executed.wrote = one_in(round % 3 * 5 + 1);
    bytes_stored += int'(executed.wrote);
    u_in.put(executed);
    if (executed.replies) u_out.want(reply, bytes_stored);
    previous = executed;
  endfunction

  logic wrote_q = 1'b0;
  always @(negedge clk_i) bytes_written += int'(wrote_q);

  always @(posedge clk_i) begin
    wrote_q <= valid_i && ready_o && executed_i.wrote;
    if (begins) repeat (400) add_executed();
    if (request_valid_o && !resetting) begin
      check(request_o.length == '0 && request_o.address == written_i, "a flush reads no bytes");
    end
    if (visible_o && !resetting) begin
      check(u_bus.bytes_flushed == bytes_written, "it says what is visible");
    end
    if (settled) check(u_bus.requests <= cycle / Interval, "flushes are Interval apart");
    if (settled && round == 10) check(u_out.merged > 100, "ACKs merge");
  end
endmodule
