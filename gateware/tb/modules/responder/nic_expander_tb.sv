// Packed writes with every count, order marks and other packets, each against its parts.
module nic_expander_tb
  import nic_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  typedef logic [$bits(incoming_t):0] part_t;

  logic rst_i, valid_i, ready_o, ready_i, more_o;
  incoming_t packet_i, packet_o;

  nic_expander u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, 1'b1, '0);
  tb_source #(incoming_t) u_in (clk_i, valid_i, ready_o, packet_i);
  tb_sink #(part_t) u_out (clk_i, valid_i, ready_i, {more_o, packet_o});

  function automatic void want_writes(incoming_t packet, logic [31:0] writes);
    logic [479:0] extension = {packet.rest, packet.extension};
    int parts = writes[2:0] == '0 ? 1 : writes[2:0] > 4 ? 4 : int'(writes[2:0]);
    for (int i = 0; i < parts; i++) begin
      incoming_t part = packet;
      part.extension.expected = extension[128+96*i+:64];
      if (i > 0) part.extension.address[63:32] = extension[96+96*i+:32];
      u_out.want({i + 1 < parts, part});
    end
  endfunction

  function automatic void add_packet();
    incoming_t packet = incoming_t'(noise()), look;
    logic [31:0] writes = one_in(8) ? $urandom : pick(0, 5);
    if (!one_in(4)) packet.opcode = 8'(pick('he0, 'he1));
    packet.extension.operand[31:0] = {<<8{writes}};
    u_in.put(packet);
    look = packet;
    look.qp ^= 24'd1;
    if (packet.opcode == 8'he0) u_out.want({1'b1, look});
    if (packet.opcode == 8'he1) want_writes(packet, writes);
    else u_out.want({1'b0, packet});
  endfunction

  always @(posedge clk_i) if (begins) repeat (150) add_packet();
endmodule
