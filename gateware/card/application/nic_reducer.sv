// Combines two 64-bit integers by one of the ABI's reductions.
module nic_reducer
  import nic_abi_pkg::*;
(
    input  logic [2:0]  reduction_i,
    input  logic [63:0] left_i,
    input  logic [63:0] right_i,
    output logic [63:0] result_o
);
  logic [63:0] sign;
  logic is_less;

  assign sign = {reduction_i inside {ReduceSignedMin, ReduceSignedMax}, 63'd0};
  assign is_less = (left_i ^ sign) < (right_i ^ sign);

  always_comb begin
    unique case (reduction_i)
      ReduceSum: result_o = left_i + right_i;
      ReduceAnd: result_o = left_i & right_i;
      ReduceOr: result_o = left_i | right_i;
      ReduceXor: result_o = left_i ^ right_i;
      ReduceMin, ReduceSignedMin: result_o = is_less ? left_i : right_i;
      ReduceMax, ReduceSignedMax: result_o = is_less ? right_i : left_i;
    endcase
  end
endmodule
