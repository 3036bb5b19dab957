// Frames of random bytes, with gaps, against a CRC that takes a bit at a time.
module nic_icrc_tb
  import nic_port_pkg::*;
  import tb_pkg::*;
  import tb_wire_pkg::*;
(
    input logic clk_i
);
  logic rst_i, valid_i, first_i;
  line_t data_i;
  logic [31:0] state_o;
  logic behind_q = 1'b0;

  nic_icrc u_dut (.*);
  tb_run #(.Rounds(4), .LeastSeen(400)) u_run (clk_i, rst_i, !behind_q, '0);
  tb_source #(logic [512:0]) u_in (clk_i, valid_i, 1'b1, {first_i, data_i});
  tb_scoreboard #(logic [31:0]) u_out (clk_i, behind_q, state_o);

  function automatic void add_frame();
    int lines = pick(1, 4);
    bytes_t frame = random_bytes(64 * lines);
    for (int i = 0; i < lines; i++) begin
      u_in.put({i == 0, line_of(frame, 0, i)});
      u_out.want(icrc_state(frame, 64 * (i + 1)));
    end
  endfunction

  always @(posedge clk_i) begin
    if (begins) repeat (50) add_frame();
    behind_q <= valid_i;
  end
endmodule
