// Cuts a chain of ready signals and adds no cycle: an item passes straight through, and is kept if
// it is not taken at once.
module nic_skid #(
    parameter type T = logic [7:0]
) (
    input logic clk_i,
    input logic rst_i,

    input  logic valid_i,
    output logic ready_o,
    input  T     item_i,

    output logic valid_o,
    input  logic ready_i,
    output T     item_o
);
  T item_q;

  assign valid_o = valid_i || !ready_o;
  assign item_o  = ready_o ? item_i : item_q;

  always_ff @(posedge clk_i) begin
    if (valid_i && ready_o) item_q <= item_i;
    ready_o <= !valid_o || ready_i || rst_i;
  end
endmodule
