// Progress on what is awaited wakes two cycles later, and progress on nothing alike does not.
module nic_wake_filter_tb
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int Bits = 7;

  logic rst_i, awaits_i = 1'b0, awaits_any_i, progress_i = 1'b0, wake_o, idle_o;
  logic [Bits-1:0] awaited_i, progressed_i;

  nic_wake_filter #(.Bits(Bits)) u_dut (.*);
  tb_run #(.LeastSeen(100)) u_run (clk_i, rst_i, idle_o, '0);

  logic awaited[2**Bits] = '{default: 1'b0};
  int progressed[2] = '{-1, -1};

  always @(posedge clk_i) begin
    automatic logic alike = 1'b0;
    if (begins) unfinished = 600;
    if (unfinished > 0) unfinished--;
    {awaits_i, progress_i} <= unfinished == 0 ? '0 : {one_in(4), one_in(2)};
    {awaits_any_i, awaited_i, progressed_i} <= {one_in(20), 14'($urandom)};
    if (!resetting) begin
      for (int i = progressed[1] % 32; i >= 0 && i < 2 ** Bits; i += 32) alike |= awaited[i];
      check(wake_o == alike, "it wakes for what has the low bits of something awaited");
      seen += int'(wake_o);
      for (int i = 0; i < 2 ** Bits; i++) begin
        awaited[i] = (awaited[i] && !wake_o) ||
            (awaits_i && (awaits_any_i || i == int'(awaited_i)));
      end
      progressed[1] = progressed[0];
      progressed[0] = progress_i ? int'(progressed_i) : -1;
    end
  end
endmodule
