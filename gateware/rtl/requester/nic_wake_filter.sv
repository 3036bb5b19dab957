// Says when there is progress on something that a parked queue awaits. A few bits of its number
// stand for each such thing, so a wake may be in vain, and one wake forgets them all.
//
// Progress is judged two cycles late: a freed slot takes that long to show, and a queue may have
// parked meanwhile.
module nic_wake_filter #(
    parameter int unsigned Bits = 10
) (
    input logic clk_i,
    input logic rst_i,

    input logic            awaits_i,
    input logic            awaits_any_i,  // with `awaits_i`: any progress will do
    input logic [Bits-1:0] awaited_i,

    input logic            progress_i,
    input logic [Bits-1:0] progressed_i,

    output logic wake_o,
    output logic idle_o
);
  localparam int unsigned FilterBits = Bits < 5 ? Bits : 5;

  logic [2**FilterBits-1:0] awaited_q;
  logic [1:0][FilterBits-1:0] progressed_q;
  logic [1:0] progress_q;

  assign wake_o = progress_q[1] && awaited_q[progressed_q[1]];
  assign idle_o = progress_q == '0;

  always_ff @(posedge clk_i) begin
    progress_q   <= {progress_q[0], progress_i};
    progressed_q <= {progressed_q[0], progressed_i[FilterBits-1:0]};
    if (wake_o) awaited_q <= '0;
    if (awaits_i) awaited_q[awaited_i[FilterBits-1:0]] <= 1'b1;
    if (awaits_i && awaits_any_i) awaited_q <= '1;
    if (rst_i) {awaited_q, progress_q} <= '0;
  end

  logic unused;
  assign unused = ^{awaited_i, progressed_i};
endmodule
