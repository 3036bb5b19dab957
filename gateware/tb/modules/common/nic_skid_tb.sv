// Items come out in order, and one that finds the buffer empty shows in the same cycle.
module nic_skid_tb
  import tb_pkg::*;
(
    input logic clk_i
);
  typedef logic [15:0] item_t;

  logic rst_i, valid_i, ready_o, valid_o, ready_i;
  item_t item_i, item_o;

  nic_skid #(.T(item_t)) u_dut (.*);
  tb_run u_run (clk_i, rst_i, !valid_o, '0);
  tb_source #(item_t) u_in (clk_i, valid_i, ready_o, item_i);
  tb_sink #(item_t) u_out (clk_i, valid_o, ready_i, item_o);

  int held = 0;

  always @(posedge clk_i) begin
    if (begins) begin
      repeat (200) begin
        automatic item_t item = item_t'($urandom);
        u_in.put(item);
        u_out.want(item);
      end
    end
    if (!resetting) begin
      check(ready_o == (held == 0) && valid_o == (held > 0 || valid_i), "it adds no cycle");
      held += int'(valid_i && ready_o) - int'(valid_o && ready_i);
    end
  end
endmodule
