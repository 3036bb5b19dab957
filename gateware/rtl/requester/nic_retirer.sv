// Go-back-N. It owns each channel's oldest outstanding PSN, and applies one step in each cycle.
// Packets retire strictly in order, and one that needs an answer only with that answer: a response
// that passes it means that the answer was lost.
module nic_retirer
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic      clk_i,
    input logic      rst_i,
    input setup_t    setup_i,
    input settings_t settings_i,

    input logic     next_moves_i,
    input channel_t next_channel_i,

    input  logic     valid_i,
    output logic     ready_o,
    input  step_t    step_i,
    input  request_t request_i,

    output logic   retires_o,      // the step's slot is free
    output logic   goes_back_o,    // the step's channel must resend
    output logic   keeps_timer_o,  // the step's channel needs the next tick too
    output logic   acked_valid_o,
    output acked_t acked_o,

    input  logic      room_i,
    output logic      resends_o,
    output numbered_t numbered_o,

    output logic     landing_valid_o,
    input  logic     landing_ready_i,
    output landing_t landing_o,

    output events_t events_o,
    output logic    idle_o
);
  retire_state_t state, state_d;
  logic acts, landings_ready, lands;

  assign ready_o = !setup_i.busy && landings_ready && (step_i.kind != StepResend || room_i);
  assign acts = valid_i && ready_o;

  nic_state_table #(
      .T(retire_state_t),
      .Depth(Channels)
  ) u_states (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandOpenChannel)),
      .set_entry_i(retire_state_t'(acked_from(setup_i))),
      .load_i(next_moves_i),
      .index_i(next_channel_i),
      .entry_o(state),
      .write_i(acts),
      .write_index_i(step_i.channel),
      .write_entry_i(state_d)
  );

  // A step is never more than a window from the oldest PSN, so the low bits tell them apart.
  logic [WindowBits+1:0] ahead;
  logic is_oldest, is_outstanding, is_alive, answers, is_due, retires, goes_back;
  error_t failure;

  assign ahead = step_i.psn[WindowBits+1:0] - state.acked.oldest_psn[WindowBits+1:0];
  assign is_oldest = step_i.psn[WindowBits+1:0] == state.acked.oldest_psn[WindowBits+1:0];
  assign is_outstanding = !ahead[WindowBits+1];
  assign is_alive = state.acked.error == ErrorNone;
  assign answers = request_i.answer == step_i.answer &&
      (step_i.answer != AnswerRead || request_i.length == step_i.payload_bytes);
  // At the 2nd, 4th, 8th ... 256th silent tick, and at every 256th.
  assign is_due = state.silent_ticks[7:0] == 8'hff ||
      (state.silent_ticks[15:8] == '0 && state.silent_ticks[7:0] inside {1, 3, 7, 15, 31, 63, 127});

  logic covers, brings_answer, ticks, has_waited_enough;

  assign covers = step_i.kind == StepCover && is_oldest;
  assign brings_answer = step_i.kind == StepAnswer && is_oldest;
  assign ticks = step_i.kind == StepTick && is_oldest;
  assign has_waited_enough = settings_i.give_up_ticks != '0 &&
      state.silent_ticks >= settings_i.give_up_ticks;

  assign retires = (step_i.kind == StepAbort && is_oldest) ||
      (is_alive && ((covers && request_i.answer == AnswerNone) || (brings_answer && answers)));
  assign goes_back = is_alive && ((covers && request_i.answer != AnswerNone && !state.recovering) ||
      (step_i.kind == StepGap && is_outstanding) || (ticks && is_due));

  always_comb begin
    failure = ErrorNone;
    if (brings_answer && !answers) failure = ErrorBadResponse;
    if (ticks && has_waited_enough) failure = ErrorTimeout;
    if (step_i.kind == StepSpoilt && is_outstanding) failure = ErrorLocalAccess;
    if (step_i.kind == StepRefused && is_outstanding) begin
      failure = step_i.refusal == RefusalInvalid ? ErrorRemoteInvalid :
          step_i.refusal == RefusalAccess ? ErrorRemoteAccess : ErrorRemoteOperation;
    end
    if (!is_alive) failure = ErrorNone;
  end

  always_comb begin
    state_d = state;
    if (ticks) state_d.silent_ticks = state.silent_ticks + 1'b1;
    if (goes_back) state_d.recovering = 1'b1;
    if (is_alive) state_d.acked.error = failure;
    if (retires) begin
      state_d.recovering = 1'b0;
      state_d.silent_ticks = '0;
      state_d.acked.oldest_psn = state.acked.oldest_psn + 1'b1;
      state_d.acked.returned = state.acked.returned + cost_of(request_i);
    end
  end

  assign retires_o = acts && retires;
  assign goes_back_o = acts && goes_back;
  assign keeps_timer_o = acts && step_i.kind == StepTick;
  assign acked_valid_o = acts && (retires || failure != ErrorNone);
  assign acked_o = state_d.acked;
  assign resends_o = acts && step_i.kind == StepResend && is_outstanding && is_alive;
  assign numbered_o = '{channel: step_i.channel, psn: step_i.psn, request: request_i};

  transfer_t transfer;
  landing_t landing;

  assign transfer = transfer_t'(request_i.body);
  assign lands = acts && (retires || step_i.payload_bytes != '0);
  assign landing = '{
          outcome: '{
              retires: retires,
              answered: request_i.answer != AnswerNone,
              effect: request_i.effect,
              queue_id: request_i.queue_id,
              epoch: request_i.epoch,
              receipt: request_i.receipt,
              error: step_i.kind != StepAbort ? ErrorNone :
              is_alive ? ErrorChannelClosed : state.acked.error,
              channel: step_i.channel,
              // Only an answer is known to hold nothing of another job's.
              value: step_i.kind == StepAnswer ? step_i.value : '0
          },
          stores: retires && step_i.payload_bytes != '0 && request_i.uses_memory,
          payload_bytes: step_i.payload_bytes,
          domain: request_i.domain,
          key: transfer.key,
          address: address_t'(transfer.address)
      };

  nic_fifo #(
      .T(landing_t),
      .Depth(2)
  ) u_landings (
      .clk_i,
      .rst_i,
      .valid_i(lands),
      .ready_o(landings_ready),
      .item_i (landing),
      .valid_o(landing_valid_o),
      .ready_i(landing_ready_i),
      .item_o (landing_o)
  );

  always_comb begin
    events_o = '0;
    events_o[CounterRequestsResent] = resends_o;
    events_o[CounterTimeouts] = goes_back_o && step_i.kind == StepTick;
    events_o[CounterNaksReceived] = acts && step_i.kind == StepGap;
    events_o[CounterChannelFailures] = acts && failure != ErrorNone;
  end

  assign idle_o = !landing_valid_o;

  logic unused;
  assign unused = ^{settings_i, transfer, ahead};
endmodule
