// Landings for every owner, with and without payloads. The bench takes the payloads of those that
// pass on, slowly. Each result and line is its own payload, and then zeros.
module nic_short_answers_tb
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int PayloadLane = 58;

  logic rst_i, valid_i, ready_o, line_valid_i, line_ready_o, pass_valid_o, pass_ready_i;
  logic others_idle_i, result_valid_o, outcome_valid_o, outcome_ready_i, line_used_i;
  logic holds_line_q = 1'b0, willing_q = 1'b0, takes;
  landing_t landing_i;
  outcome_t outcome_o;
  line_t line_i, line_o;
  direct_result_t result_o;
  int lines_owed_q = 0;

  assign others_idle_i = lines_owed_q == 0;
  assign takes = !others_idle_i && willing_q;
  assign line_used_i = holds_line_q && willing_q;

  nic_short_answers u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, !holds_line_q && !outcome_valid_o, '0);
  tb_source #(landing_t) u_in (clk_i, valid_i, ready_o, landing_i);
  tb_source #(line_t) u_lines (clk_i, line_valid_i, line_ready_o || takes, line_i);
  tb_sink #(landing_t) u_passed (clk_i, pass_valid_o, pass_ready_i, landing_i);
  tb_sink #(outcome_t) u_outcomes (clk_i, outcome_valid_o, outcome_ready_i, outcome_o);
  tb_scoreboard #(direct_result_t) u_results (clk_i, result_valid_o, result_o);
  tb_scoreboard #(line_t) u_used (clk_i, line_used_i, line_o);

  function automatic void add_landing();
    landing_t landing = landing_t'(noise());
    int length = one_in(4) ? 0 : pick_length(64);
    bytes_t bytes = random_bytes(length);
    line_t answer = line_of(bytes, 0, 0);
    landing.outcome.retires = !one_in(8);
    landing.payload_bytes = length_t'(length);
    if (length != 0) landing.outcome.value = answer[63:0];
    answer &= lanes_in(0, length, 0);
    if (length == 0 && landing.outcome.answered) answer[63:0] = landing.outcome.value;
    u_in.put(landing);
    for (int i = 0; i < lines_in(PayloadLane, length); i++) begin
      u_lines.put(line_of(bytes, PayloadLane, i));
    end
    if (landing.outcome.retires && landing.outcome.effect.owner == ForDirect) begin
      u_results.want({landing.outcome.receipt, landing.outcome.error, answer});
    end else if (landing.outcome.retires && landing.outcome.effect.owner == ForLine) begin
      u_outcomes.want(landing.outcome);
      u_used.want(answer);
    end else begin
      u_passed.want(landing);
    end
  endfunction

  always @(posedge clk_i) begin
    if (begins) repeat (250) add_landing();
    willing_q <= one_in(3);
    if (!resetting) begin
      check(!(line_ready_o && !others_idle_i), "it takes no other's payload");
      lines_owed_q <= lines_owed_q - int'(takes && line_valid_i) +
          (pass_valid_o && pass_ready_i ? lines_in(PayloadLane, int'(landing_i.payload_bytes)) : 0);
      if (line_used_i) holds_line_q <= 1'b0;
      if (outcome_valid_o && outcome_ready_i) holds_line_q <= 1'b1;
    end
  end
endmodule
