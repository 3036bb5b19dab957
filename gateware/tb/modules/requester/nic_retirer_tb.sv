// Steps of every kind at, before and after each channel's oldest PSN, and long silences, against
// the rules of go-back-N applied to one step at a time.
module nic_retirer_tb
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int FirstAbused = 4;
  localparam int SilentChannel = 0;

  typedef struct packed {
    step_t    step;
    request_t request;
  } found_t;

  typedef struct packed {
    logic   retires;
    logic   goes_back;
    logic   keeps_timer;
    logic   resends;
    logic   acked_valid;
    acked_t acked;
  } verdict_t;

  logic rst_i, next_moves_i, valid_i = 1'b0, ready_o, retires_o, goes_back_o, keeps_timer_o;
  logic acked_valid_o, room_i, resends_o, landing_valid_o, landing_ready_i, idle_o, offers;
  setup_t setup_i;
  settings_t settings_i, settings;
  channel_t next_channel_i;
  found_t next;
  step_t step_i;
  request_t request_i;
  acked_t acked_o;
  numbered_t numbered_o;
  landing_t landing_o;
  events_t events_o;

  nic_retirer u_dut (.*);
  tb_run #(.LeastSeen(8000)) u_run (clk_i, rst_i, idle_o && !valid_i, events_o);
  tb_host u_host (clk_i, setup_i);
  tb_source #(found_t) u_in (clk_i, offers, next_moves_i, next);
  tb_scoreboard #(verdict_t) u_verdicts (
      clk_i,
      valid_i && ready_o,
      {retires_o, goes_back_o, keeps_timer_o, resends_o, acked_valid_o, acked_o}
  );
  tb_sink #(numbered_t, 1'b0) u_resends (clk_i, resends_o, room_i, numbered_o);
  tb_sink #(landing_t) u_landings (clk_i, landing_valid_o, landing_ready_i, landing_o);

  assign next_moves_i   = offers && !setup_i.busy && (!valid_i || ready_o);
  assign next_channel_i = next.step.channel;

  always @(posedge clk_i) begin
    valid_i <= next_moves_i || (valid_i && !ready_o);
    if (next_moves_i) {step_i, request_i} <= next;
  end

  acked_t acked[Channels];
  int silences[Channels];
  logic has_gone_back[Channels];

  function automatic found_t pick_step(channel_t channel);
    found_t found = found_t'(noise());
    logic abuses = int'(channel) >= FirstAbused && one_in(20);
    found.request.answer = answer_e'(pick(0, 2));
    found.request.length = length_t'(one_in(2) ? pick(255, 258) : pick(1, 4096));
    found.step.kind = step_e'(pick(0, int'(StepResend)));
    found.step.channel = channel;
    found.step.psn = acked[channel].oldest_psn + psn_t'(one_in(3) ? pick(-Window, Window - 1) : 0);
    found.step.refusal = 2'(pick(1, 3));
    found.step.answer = found.request.answer;
    if (found.step.kind inside {StepRefused, StepSpoilt} && !abuses) found.step.kind = StepCover;
    if (found.step.kind == StepAnswer && found.request.answer == AnswerNone) begin
      found.step.kind = StepCover;
    end
    if (int'(channel) == SilentChannel && !one_in(20)) found.step.kind = StepTick;
    if (int'(channel) == SilentChannel && found.step.kind != StepTick) found.step.kind = StepResend;
    if (abuses) found.step.answer = answer_e'(pick(1, 2));
    found.step.payload_bytes = found.step.kind == StepAnswer && found.step.answer == AnswerRead ?
        found.request.length + length_t'(abuses) : found.step.kind == StepIgnore ? 13'(pick(0, 1)) :
            '0;
    return found;
  endfunction

  function automatic void want_landing(step_t step, request_t request, logic retires,
                                       error_t error);
    landing_t landing, care = '0;
    transfer_t transfer = transfer_t'(request.body);
    landing.outcome = {retires, request.answer != AnswerNone, request.effect, request.queue_id,
                       request.epoch, request.receipt, error, step.channel,
                       step.kind == StepAnswer ? step.value : 64'd0};
    landing.stores = retires && step.payload_bytes != '0 && request.uses_memory;
    landing.payload_bytes = step.payload_bytes;
    {landing.domain, landing.key} = {request.domain, transfer.key};
    landing.address = address_t'(transfer.address);
    {care.outcome.retires, care.stores, care.payload_bytes} = '1;
    if (retires) care.outcome = '1;
    if (landing.stores) care = '1;
    u_landings.want(landing, care);
  endfunction

  function automatic void add_step();
    channel_t channel = channel_t'(one_in(2) ? SilentChannel : pick(0, UsedChannels - 1));
    found_t found = pick_step(channel);
    step_t step = found.step;
    request_t request = found.request;
    verdict_t verdict = '{acked: acked[channel], keeps_timer: step.kind == StepTick, default: '0};
    int ahead = int'($signed(psn_t'(step.psn - verdict.acked.oldest_psn)));
    error_t failure = ErrorNone, error = ErrorNone;

    if (step.kind == StepAbort) begin
      verdict.retires = ahead == 0;
      error = verdict.acked.error == ErrorNone ? ErrorChannelClosed : verdict.acked.error;
    end else if (verdict.acked.error == ErrorNone && ahead >= 0) begin
      verdict.resends   = step.kind == StepResend;
      verdict.goes_back = step.kind == StepGap;
      if (step.kind == StepRefused) failure = ErrorRemoteInvalid + error_t'(step.refusal) - 1'b1;
      if (step.kind == StepSpoilt) failure = ErrorLocalAccess;
      if (ahead == 0 && step.kind == StepCover) begin
        verdict.retires   = request.answer == AnswerNone;
        verdict.goes_back = !verdict.retires && !has_gone_back[channel];
      end else if (ahead == 0 && step.kind == StepAnswer) begin
        verdict.retires = step.answer == request.answer &&
            (step.answer == AnswerAtomic || step.payload_bytes == request.length);
        if (!verdict.retires) failure = ErrorBadResponse;
      end else if (ahead == 0 && step.kind == StepTick) begin
        int ticks = silences[channel] + 1;
        silences[channel] = ticks;
        verdict.goes_back = ticks % 256 == 0 || (ticks inside {[2 : 128]} && $onehot(ticks));
        if (settings.give_up_ticks != '0 && ticks > settings.give_up_ticks) failure = ErrorTimeout;
      end
    end

    if (verdict.goes_back) has_gone_back[channel] = 1'b1;
    if (failure != ErrorNone) verdict.acked.error = failure;
    if (verdict.retires) begin
      has_gone_back[channel] = 1'b0;
      silences[channel] = 0;
      verdict.acked.oldest_psn++;
      verdict.acked.returned += credit_t'(credits_for(request));
    end
    verdict.acked_valid = verdict.retires || failure != ErrorNone;
    acked[channel] = verdict.acked;

    u_in.put(found);
    u_verdicts.want(verdict, verdict.acked_valid ? '1 : '1 << $bits(acked_t));
    if (verdict.resends) u_resends.want({channel, step.psn, request});
    if (verdict.retires || step.payload_bytes != '0) begin
      want_landing(step, request, verdict.retires, error);
    end
    count(CounterRequestsResent, verdict.resends);
    count(CounterTimeouts, verdict.goes_back && step.kind == StepTick);
    count(CounterNaksReceived, step.kind == StepGap);
    count(CounterChannelFailures, failure != ErrorNone);
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      if (round % 2 == 1) begin
        settings = pick_settings();
        settings.give_up_ticks = 16'(round % 4 == 1 ? 0 : pick(3, 600));
        settings_i <= settings;
        for (int i = 0; i < UsedChannels; i++) begin
          automatic channel_config_t record = pick_channel(i);
          u_host.issue(CommandOpenChannel, i, record);
          acked[i] = '{oldest_psn: psn_t'(record.send_psn), default: '0};
          silences[i] = 0;
          has_gone_back[i] = 1'b0;
        end
      end
      repeat (900) add_step();
    end
  end
endmodule
