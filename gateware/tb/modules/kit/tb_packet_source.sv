// One of the frame builder's two sources: random packets, and beside them their payloads' lines.
module tb_packet_source
  import nic_port_pkg::*;
  import nic_pkg::*;
  import tb_pkg::*;
  import tb_wire_pkg::*;
#(
    parameter logic Responds = 1'b0
) (
    input  logic       clk_i,
    output logic       valid_o,
    input  logic       ready_i,
    output outgoing_t  packet_o,
    output logic       line_valid_o,
    input  logic       line_ready_i,
    output read_line_t line_o
);
  tb_source #(outgoing_t) u_packets (clk_i, valid_o, ready_i, packet_o);
  tb_source #(read_line_t) u_lines (clk_i, line_valid_o, line_ready_i, line_o);

  // Of the latest packet: its name, its frame with no ICRC, and whether a line was unreadable.
  spoilt_t identity;
  bytes_t frame;
  logic is_bad;

  function automatic void send(int channel, envelope_t envelope, int mtu, logic discard);
    outgoing_t packet = outgoing_t'(noise());
    logic [7:0] opcode = pick_opcode(Responds);
    int extension = extension_length(opcode), lane = int'(packet.payload_lane);
    int payload = carries_payload(opcode) ? pick_length(mtu) : 0;
    int unread = one_in(10) ? pick(0, lines_in(lane, payload)) : -1;
    bytes_t carried, bytes;
    if (extension == 16 && payload > 0 && payload <= 48 && one_in(2)) begin
      extension += payload;
      payload = 0;
    end
    if (payload > 0) packet.extension &= lanes_in(0, extension, 0);
    packet.via = via_e'(pick(0, 2));
    packet.discard = discard;
    packet.channel = channel_t'(channel);
    packet.opcode = opcode;
    packet.payload_bytes = length_t'(payload);
    packet.extension_bytes = 7'(extension);
    u_packets.put(packet);
    identity = {packet.via == ViaSecond, packet.channel, packet.psn};

    bytes = random_bytes(payload);
    for (int i = 0; i < lines_in(lane, payload); i++) begin
      u_lines.put({i == unread, line_of(bytes, lane, i)});
    end
    carried.delete();
    for (int i = 0; i < extension; i++) carried.push_back(packet.extension[8*i+:8]);
    for (int i = 0; i < payload; i++) carried.push_back((lane + i) / 64 == unread ? '0 : bytes[i]);
    frame  = frame_of(envelope, opcode, packet.psn, carried);
    is_bad = unread >= 0 && unread < lines_in(lane, payload);
  endfunction
endmodule
