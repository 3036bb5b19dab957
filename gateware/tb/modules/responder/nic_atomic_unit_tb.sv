// Every operation at both widths, with comparisons that match in neither half, one, or both.
module nic_atomic_unit_tb
  import nic_pkg::*;
  import nic_responder_pkg::*;
  import tb_pkg::*;
  import tb_peer_pkg::*;
(
    input logic clk_i
);
  logic rst_i, valid, is_32_i, stores_o;
  logic [2:0] operation_i;
  logic [63:0] old_i, operand_i, expected_i, new_o;

  nic_atomic_unit u_dut (.*);
  tb_run u_run (clk_i, rst_i, 1'b1, '0);
  tb_source #(logic [195:0]) u_in (
      clk_i, valid, 1'b1, {operation_i, is_32_i, old_i, operand_i, expected_i}
  );
  tb_scoreboard #(logic [64:0]) u_out (clk_i, valid, {stores_o, new_o});

  function automatic void add_operation();
    action_t action = action_t'(noise());
    logic [63:0] old = {$urandom, $urandom}, result;
    logic stores;
    action.atomic   = 3'(pick(0, 6));
    action.expected = old ^ 64'(one_in(2)) << pick(0, 63);
    result = atomic_result(action, old, stores);
    if (action.is_32) result[63:32] = result[31:0];
    u_in.put({action.atomic, action.is_32, old, action.operand, action.expected});
    u_out.want({stores, result}, {1'b1, {64{stores}}});
  endfunction

  always @(posedge clk_i) if (begins) repeat (300) add_operation();
endmodule
