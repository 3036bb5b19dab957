// Slips pushed descriptors in between the turns of fetched ones, and adds no cycle to either. When
// both wait, they alternate.
module nic_push_join
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic        fetched_valid_i,
    output logic        fetched_ready_o,
    input  descriptor_t fetched_i,

    input  logic  push_valid_i,
    output logic  push_ready_o,
    input  push_t push_i,

    // The choice may change until a descriptor moves.
    output logic        valid_o,
    input  logic        ready_i,
    output descriptor_t descriptor_o
);
  logic in_turn_q, pushed_last_q, takes_push;
  logic [2:0] granules;

  assign takes_push = push_valid_i && !in_turn_q && !(pushed_last_q && fetched_valid_i);
  assign valid_o = takes_push || fetched_valid_i;
  assign push_ready_o = ready_i && takes_push;
  assign fetched_ready_o = ready_i && !takes_push;
  assign granules = granules_of(push_i.line[7:0], push_i.line[15:8]);

  always_comb begin
    descriptor_o = fetched_i;
    if (takes_push) begin
      descriptor_o = '{
          turn: push_i.turn,
          ends_turn: 1'b1,
          continues: 1'b0,
          error: ErrorNone,
          start: '{position: push_i.tail - position_t'(granules), default: '0},
          granules: granules,
          words: push_i.line
      };
    end
  end

  always_ff @(posedge clk_i) begin
    if (valid_o && ready_i) begin
      in_turn_q <= !descriptor_o.ends_turn;
      pushed_last_q <= takes_push;
    end
    if (rst_i) {in_turn_q, pushed_last_q} <= '0;
  end
endmodule
