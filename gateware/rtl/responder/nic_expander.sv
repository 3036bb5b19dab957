// Gives the sequencer a request that has several parts as a packet for each, with the same PSN and
// with nothing between them. A packed write has a part for each write. An order mark has a look at
// the twin channel, and then itself. Other packets pass straight through.
module nic_expander
  import nic_options_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic      valid_i,
    output logic      ready_o,
    input  incoming_t packet_i,

    // A packed write's data is in `expected`.
    input  logic      ready_i,
    output incoming_t packet_o,
    output logic      more_o     // parts follow
);
  packed_writes_t writes;
  further_write_t further;
  logic [2:0] count;  // the sequencer refuses one that is wrong
  logic [1:0] part_q;
  logic is_mark, is_packed;

  assign writes = {packet_i.rest, packet_i.extension[223:128]};
  assign further = part_q == 2'd3 ? writes.further[2] : writes.further[part_q[1]];
  assign count = packet_i.extension.operand[26:24];
  assign is_mark = HasOrdering && packet_i.opcode == OrderMark;
  assign is_packed = HasPacking && packet_i.opcode == PackedWrite;
  

  always_comb begin
    packet_o = packet_i;
    packet_o.qp[0] ^= is_mark && part_q == '0;
    if (is_packed) begin
      packet_o.extension.expected = part_q == '0 ? writes.data : further.data;
      if (part_q != '0) packet_o.extension.address[63:32] = further.address;
    end
  end

  assign more_o = is_mark ? part_q == '0 :
      is_packed && (count[2] ? part_q != 2'd3 :
          {count[1:0], part_q} inside {4'b10_00, 4'b11_00, 4'b11_01});
  assign ready_o = ready_i && !more_o;

  always_ff @(posedge clk_i) begin
    if (valid_i && ready_i) part_q <= more_o ? part_q + 1'b1 : '0;
    if (rst_i) part_q <= '0;
  end
endmodule
