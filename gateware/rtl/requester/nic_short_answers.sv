// Takes aside the landings whose answers go to no region: results for the direct port, and the
// lines that go with receipts. All others pass on. Payloads come in the order of their landings, so
// one is taken only when the stages that store the others are empty.
module nic_short_answers
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic     valid_i,
    output logic     ready_o,
    input  landing_t landing_i,
    input  logic     line_valid_i,
    output logic     line_ready_o,
    input  line_t    line_i,

    output logic pass_valid_o,
    input  logic pass_ready_i,
    input  logic others_idle_i,

    output logic           result_valid_o,
    output direct_result_t result_o,

    // It goes ahead of the outcomes of landings that pass on later. Its line stays until
    // `line_used_i`.
    output logic     outcome_valid_o,
    input  logic     outcome_ready_i,
    output outcome_t outcome_o,
    output line_t    line_o,
    input  logic     line_used_i
);
  // The payload starts this many bytes before the end of its first line. The outcome's value has
  // those already, so that line is only dropped.
  localparam int unsigned InFirstLine = 64 - BaseBytes - AethBytes;

  outcome_t outcome;
  line_t answer;
  logic [6:0] bytes_q;
  logic is_direct, is_line, is_short, has_payload, begins;
  logic begun_q, is_direct_q, has_two_lines_q, in_use_q, is_whole, keeps, finishes;

  // ---- In its first cycle, a landing drops its first line.
  assign outcome = landing_i.outcome;
  assign is_direct = HasDirectPort && outcome.retires && outcome.effect.owner == ForDirect;
  assign is_line = HasLineGets && outcome.retires && outcome.effect.owner == ForLine;
  assign is_short = is_direct || is_line;
  assign has_payload = landing_i.payload_bytes[6:0] != '0;
  assign begins = valid_i && is_short && !begun_q && (others_idle_i || (is_direct && !has_payload));

  // ---- In a later one it takes the second, and is done.
  assign is_whole = begun_q && (!has_two_lines_q || line_valid_i);
  assign result_valid_o = is_whole && is_direct_q;
  assign keeps = is_whole && !is_direct_q && !in_use_q;
  assign finishes = result_valid_o || keeps;

  assign pass_valid_o = valid_i && !is_short;
  assign ready_o = finishes || (pass_ready_i && !is_short);
  assign line_ready_o = (begins && has_payload) || (finishes && has_two_lines_q);

  // An atomic's value is whole, and other answers without a payload have none.
  assign answer = bytes_q == '0 ? {448'd0, outcome.answered ? outcome.value : '0} :
      {line_i[511-8*InFirstLine:0], outcome.value[8*InFirstLine-1:0]} & lanes_below(bytes_q);
  assign result_o = '{ticket: outcome.receipt, error: outcome.error, data: answer};

  always_ff @(posedge clk_i) begin
    if (!begun_q) begin
      bytes_q <= landing_i.payload_bytes[6:0];
      has_two_lines_q <= landing_i.payload_bytes[6:0] > 7'(InFirstLine);
      is_direct_q <= is_direct;
    end
    if (begins && (line_valid_i || !has_payload)) begun_q <= 1'b1;
    if (finishes) begun_q <= 1'b0;
    if (line_used_i) in_use_q <= 1'b0;
    if (outcome_ready_i) outcome_valid_o <= 1'b0;
    if (keeps) {outcome_valid_o, in_use_q, outcome_o, line_o} <= {2'b11, outcome, answer};
    if (rst_i) {begun_q, in_use_q, outcome_valid_o} <= '0;
  end

  logic unused;
  assign unused = ^{landing_i, outcome, line_i};
endmodule
