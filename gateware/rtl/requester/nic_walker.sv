// Turns a channel's responses, timer ticks, calls to resend and spoilt requests into steps, one for
// each PSN that they concern and one in each cycle. Every response gives at least one step, for its
// payload's sake.
//
// A walk starts at the oldest outstanding PSN as this stage knows it. Steps still on their way may
// retire that one first, so the retirer judges each step again.
module nic_walker
  import nic_abi_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    input  logic      response_valid_i,
    output logic      response_ready_o,
    input  incoming_t response_i,

    input  logic     tick_valid_i,
    output logic     tick_ready_o,
    input  channel_t tick_i,

    input  logic     resend_valid_i,
    output logic     resend_ready_o,
    input  channel_t resend_i,

    // There is room for one. Another is forgotten, and comes again when its packet is resent.
    input logic    spoilt_valid_i,
    input spoilt_t spoilt_i,

    input logic     sent_valid_i,
    input channel_t sent_channel_i,
    input sent_t    sent_i,
    input logic     acked_valid_i,
    input channel_t acked_channel_i,
    input acked_t   acked_i,

    // Of the step that is offered from the next cycle.
    output logic     looks_up_o,
    output channel_t next_channel_o,
    output psn_t     next_psn_o,

    output logic  valid_o,
    input  logic  ready_i,
    output step_t step_o,

    output logic    resending_o,
    output events_t events_o,
    output logic    idle_o
);
  typedef enum logic [1:0] {
    Response,
    Tick,
    Resend,
    Spoilt
  } cause_e;

  // ---- Look up the channel
  logic [1:0] choice;
  cause_e cause_q;
  channel_t chosen_channel, channel_q;
  incoming_t response_q;
  spoilt_t spoilt_q;
  logic spoilt_valid_q, spoilt_ready, chosen_valid, chosen_ready, load, held_q, walk_ready, starts;

  always_ff @(posedge clk_i) begin
    spoilt_valid_q <= (spoilt_valid_q ? !spoilt_ready : spoilt_valid_i) && !rst_i;
    if (!spoilt_valid_q) spoilt_q <= spoilt_i;
  end

  nic_arbiter #(
      .Inputs(4)
  ) u_causes (
      .clk_i,
      .rst_i,
      .valid_i ({spoilt_valid_q, resend_valid_i, tick_valid_i, response_valid_i}),
      .ready_o ({spoilt_ready, resend_ready_o, tick_ready_o, response_ready_o}),
      .valid_o (chosen_valid),
      .ready_i (chosen_ready),
      .choice_o(choice),
      .last_i  (1'b1)
  );

  assign chosen_channel = choice == Spoilt ? spoilt_q.channel : choice == Resend ? resend_i :
      choice == Tick ? tick_i : channel_t'(response_i.qp);
  assign chosen_ready = !setup_i.busy && (!held_q || walk_ready);
  assign load = chosen_valid && chosen_ready;
  assign starts = held_q && !setup_i.busy && walk_ready;

  always_ff @(posedge clk_i) begin
    if (chosen_ready) held_q <= chosen_valid;
    if (load) begin
      cause_q <= cause_e'(choice);
      channel_q <= chosen_channel;
      response_q <= response_i;
      if (choice == Spoilt) response_q.psn <= spoilt_q.psn;
    end
    if (rst_i) held_q <= 1'b0;
  end

  peer_t peer;
  sent_t sent;
  acked_t acked;

  nic_setup_table #(
      .T(peer_t),
      .Depth(Channels)
  ) u_peers (
      .clk_i,
      .setup_i,
      .set_i(opens_or_closes(setup_i)),
      .set_entry_i(peer_from(setup_i)),
      .load_i(load),
      .index_i(chosen_channel),
      .entry_o(peer)
  );

  nic_state_table #(
      .T(sent_t),
      .Depth(Channels)
  ) u_sent (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandOpenChannel)),
      .set_entry_i(sent_from(setup_i)),
      .load_i(load),
      .index_i(chosen_channel),
      .entry_o(sent),
      .write_i(sent_valid_i),
      .write_index_i(sent_channel_i),
      .write_entry_i(sent_i)
  );

  nic_state_table #(
      .T(acked_t),
      .Depth(Channels)
  ) u_acked (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandOpenChannel)),
      .set_entry_i(acked_from(setup_i)),
      .load_i(load),
      .index_i(chosen_channel),
      .entry_o(acked),
      .write_i(acked_valid_i),
      .write_index_i(acked_channel_i),
      .write_entry_i(acked_i)
  );

  // ---- Plan the walk
  response_header_t header;
  step_e meaning, body, last;
  logic [WindowBits-1:0] distance, span;
  logic in_window, is_empty, is_dead;

  nic_psn_window u_window (
      .oldest_i(acked.oldest_psn),
      .next_i(sent.next_psn),
      .psn_i(response_q.psn),
      .empty_o(is_empty),
      .inside_o(in_window),
      .distance_o(distance),
      .span_o(span)
  );

  assign header  = response_header_t'(response_q.extension);
  assign is_dead = !peer.open || acked.error != ErrorNone;

  // "Not ready" and the reserved syndromes are left to the timer.
  always_comb begin
    meaning = StepIgnore;
    if (header.syndrome[7:5] == SyndromeAck[7:5]) begin
      meaning = response_q.opcode == Acknowledge ? StepCover : StepAnswer;
    end else if (header.syndrome[7:2] == SyndromeNak) begin
      meaning = header.syndrome[1:0] == RefusalNone ? StepGap : StepRefused;
    end
  end

  always_comb begin
    unique case (cause_q)
      Response: begin
        body = StepCover;
        last = is_from(peer, response_q) && in_window && !is_dead ? meaning : StepIgnore;
      end
      Tick: begin
        body = StepAbort;
        last = is_empty ? StepIgnore : is_dead ? StepAbort : StepTick;
      end
      // A resent packet may have been acknowledged since, and its source given back.
      Spoilt: begin
        body = StepIgnore;
        last = in_window && !is_dead ? StepSpoilt : StepIgnore;
      end
      default: begin
        body = StepResend;
        last = is_empty || is_dead ? StepIgnore : StepResend;
      end
    endcase
  end

  // ---- Walk
  step_t final_q;
  step_e body_q;
  logic [WindowBits-1:0] left_q;
  logic at_end;

  assign at_end = left_q == '0 || final_q.kind inside {StepIgnore, StepTick};
  // A cycle between walks keeps the retirer's ready signal out of the lookups.
  assign walk_ready = !valid_o;
  assign looks_up_o = valid_o ? ready_i : starts;
  assign next_channel_o = valid_o ? final_q.channel : channel_q;
  assign next_psn_o = valid_o ? final_q.psn + 1'b1 : acked.oldest_psn;

  always_comb begin
    step_o = final_q;
    if (!at_end) begin
      step_o.kind = body_q;
      step_o.payload_bytes = '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (valid_o && ready_i) begin
      valid_o <= !at_end;
      left_q <= left_q - 1'b1;
      final_q.psn <= final_q.psn + 1'b1;
    end
    if (starts) begin
      valid_o <= 1'b1;
      body_q <= body;
      left_q <= cause_q inside {Response, Spoilt} ? distance : span;
      final_q <= '{
          kind: last,
          channel: channel_q,
          psn: acked.oldest_psn,
          answer: response_q.opcode == ReadOnly ? AnswerRead : AnswerAtomic,
          refusal: header.syndrome[1:0],
          payload_bytes: cause_q == Response ? response_q.payload_bytes : '0,
          value: response_q.opcode == ReadOnly ? header.value : swap64(header.value)
      };
    end
    if (rst_i) valid_o <= 1'b0;
  end

  assign resending_o = (held_q && cause_q == Resend) || (valid_o && body_q == StepResend);

  always_comb begin
    events_o = '0;
    events_o[CounterStaleResponses] = valid_o && ready_i && body_q == StepCover &&
        final_q.kind == StepIgnore;
  end

  assign idle_o = !spoilt_valid_q && !held_q && !valid_o;

  logic unused;
  assign unused = ^{spoilt_q.port, header.message, sent.spent, acked.returned};
endmodule
