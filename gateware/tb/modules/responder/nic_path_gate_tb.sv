// Reads and writes on three paths, behind which writes take a while to show. A write passes only
// when none on another path is still invisible, and nothing else ever waits.
module nic_path_gate_tb
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam events_t Unchecked = events_t'(1) << CounterPathChanges;

  logic rst_i, valid_i, ready_o, valid_o, ready_i, drained_i;
  issued_t issued_i;
  events_t events_o;
  int invisible_q = 0;  // cycles
  logic [1:0] written_q = '0;

  assign drained_i = invisible_q == 0;

  nic_path_gate u_dut (.*);
  tb_run #(.LeastSeen(2000), .Unchecked(Unchecked)) u_run (clk_i, rst_i, drained_i, events_o);
  tb_source #(issued_t) u_in (clk_i, valid_i, ready_o, issued_i);
  tb_sink #(issued_t) u_out (clk_i, valid_o, ready_i, issued_i);

  always @(posedge clk_i) begin
    automatic logic [1:0] path = issued_i.piece.address[63:62];
    automatic logic changes = issued_i.holds_hazard && path != written_q;
    if (begins) begin
      path = '0;
      repeat (250) begin
        automatic issued_t issued = issued_t'(noise());
        if (one_in(4)) path = 2'(pick(0, 2));
        issued.piece.address[63:62] = path;
        u_in.put(issued);
        u_out.want(issued);
      end
    end else if (!resetting) begin
      check(valid_o == valid_i || changes, "only a write that changes path waits");
      check(!(valid_o && changes) || drained_i, "it waits until earlier writes are visible");
      if (invisible_q > 0) invisible_q <= invisible_q - 1;
      if (valid_o && ready_i && issued_i.holds_hazard) begin
        {written_q, invisible_q} <= {path, pick(1, 20)};
      end
    end
    if (settled && round == 10) check(u_run.counted[CounterPathChanges] > 100, "waits are counted");
  end
endmodule
