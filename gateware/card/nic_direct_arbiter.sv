// Shares the core's direct port, in turn and at no cost in cycles. Each user sees a port with the
// same rules, and only its own verdicts.
module nic_direct_arbiter
  import nic_port_pkg::*;
#(
    parameter int unsigned Users = 2
) (
    input logic clk_i,
    input logic rst_i,

    input  logic [Users-1:0] valid_i,
    output logic [Users-1:0] ready_o,
    input  direct_request_t  request_i      [Users],
    output logic [Users-1:0] verdict_valid_o,

    output logic            valid_o,
    input  logic            ready_i,
    output direct_request_t request_o,
    input  logic            verdict_valid_i
);
  logic [$clog2(Users)-1:0] choice, judged_q;
  logic [Users-1:0] allowed_q;  // only the user whose request is on offer, until that moves

  nic_arbiter #(
      .Inputs(Users)
  ) u_turns (
      .clk_i,
      .rst_i,
      .valid_i (valid_i & allowed_q),
      .ready_o,
      .valid_o,
      .ready_i,
      .choice_o(choice),
      .last_i  (1'b1)
  );

  assign request_o = request_i[choice];
  assign verdict_valid_o = Users'(verdict_valid_i) << judged_q;

  always_ff @(posedge clk_i) begin
    allowed_q <= valid_o && !ready_i && !rst_i ? Users'(1) << choice : '1;
    if (valid_o && ready_i) judged_q <= choice;
  end
endmodule
