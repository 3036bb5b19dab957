// Serves 64 members in turn. A member stays awake from a wake until it is served, and a wake in
// that same cycle wins. One that is told to rest is passed over for up to RestCycles, so a member
// whose channel is full costs the others little.
module nic_rota
  import nic_platform_pkg::*;
#(
    parameter int unsigned RestCycles = 32
) (
    input logic clk_i,
    input logic rst_i,

    input logic [1:0]      wake_i,
    input logic [1:0][5:0] woken_i,

    output logic       offers_o,  // a pick now would find a member
    input  logic       pick_i,
    output logic [5:0] member_o,  // from the cycle after its pick

    // These apply to `member_o`.
    input logic serve_i,
    input logic again_i,
    input logic rest_i,  // with `again_i`

    output logic [63:0] awake_o
);
  logic [63:0] resting_q, candidates, later;
  logic [$clog2(RestCycles)-1:0] rest_q;

  assign candidates = awake_o & ~resting_q;
  assign later = candidates & (~64'd1 << member_o);
  assign offers_o = candidates != '0 || wake_i != '0;

  always_ff @(posedge clk_i) begin
    if (pick_i) begin
      if (later != '0) member_o <= lowest_of_64(later);
      else if (candidates != '0) member_o <= lowest_of_64(candidates);
      else member_o <= woken_i[!wake_i[0]];
    end

    if (serve_i) awake_o[member_o] <= 1'b0;
    if (again_i) awake_o[member_o] <= 1'b1;
    for (int i = 0; i < 2; i++) if (wake_i[i]) awake_o[woken_i[i]] <= 1'b1;

    if (resting_q != '0) rest_q <= rest_q + 1'b1;
    if (rest_q == '1) resting_q <= '0;
    if (rest_i) resting_q[member_o] <= 1'b1;

    if (rst_i) begin
      member_o <= '0;
      awake_o <= '0;
      resting_q <= '0;
      rest_q <= '0;
    end
  end
endmodule
