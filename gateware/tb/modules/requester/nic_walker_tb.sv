// One round sets the channels' windows, the next sends responses, ticks and calls to resend at
// once, and the third spoilt requests. Each gives its run of steps, in the order that they were
// taken.
module nic_walker_tb
  import nic_abi_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
  import tb_peer_pkg::reversed;
(
    input logic clk_i
);
  logic rst_i, response_valid_i, response_ready_o, tick_valid_i, tick_ready_o, resend_valid_i;
  logic resend_ready_o, sent_valid_i, acked_valid_i, valid_o, ready_i, resending_o, idle_o, updates;
  logic spoils, spoilt_valid_i;
  spoilt_t spoilt_i;
  setup_t setup_i;
  incoming_t response_i;
  channel_t tick_i, resend_i, sent_channel_i, acked_channel_i;
  sent_t sent_i;
  acked_t acked_i;
  step_t step_o;
  logic looks_up_o;
  channel_t next_channel_o, announced_channel_q;
  psn_t next_psn_o, announced_psn_q;
  events_t events_o;

  nic_walker u_dut (.*);
  tb_run #(.Rounds(45), .LeastSeen(3000)) u_run (clk_i, rst_i, idle_o, events_o);
  tb_host u_host (clk_i, setup_i);
  tb_source #(incoming_t) u_responses (clk_i, response_valid_i, response_ready_o, response_i);
  tb_source #(channel_t) u_ticks (clk_i, tick_valid_i, tick_ready_o, tick_i);
  tb_source #(channel_t) u_resends (clk_i, resend_valid_i, resend_ready_o, resend_i);
  tb_source #(logic [ChannelBits+$bits(sent_t)+$bits(acked_t)-1:0]) u_updates (
      clk_i, updates, !setup_i.busy, {sent_channel_i, sent_i, acked_i}
  );
  tb_source #(spoilt_t) u_spoilt (clk_i, spoils, idle_o, spoilt_i);
  tb_sink #(step_t) u_out (clk_i, valid_o, ready_i, step_o);

  assign spoilt_valid_i = spoils && idle_o;
  assign sent_valid_i = updates && !setup_i.busy;
  assign acked_valid_i = sent_valid_i;
  assign acked_channel_i = sent_channel_i;

  channel_config_t records[Channels];
  psn_t oldest[Channels];
  int outstanding[Channels];
  logic is_alive[Channels];

  function automatic void set_channel(int channel);
    logic closes = one_in(8), fails = one_in(8);
    records[channel] = pick_channel(channel);
    u_host.issue(CommandOpenChannel, channel, records[channel]);
    if (closes) u_host.issue(CommandCloseChannel, channel, records[channel]);
    oldest[channel] = psn_t'(records[channel].send_psn);
    outstanding[channel] = 0;
    is_alive[channel] = !closes;
    if (one_in(8)) return;
    oldest[channel] = pick_psn();
    outstanding[channel] = one_in(8) ? Window : pick(0, 6);
    is_alive[channel] = !closes && !fails;
    u_updates.put({channel_t'(channel), oldest[channel] + psn_t'(outstanding[channel]),
                   credit_t'(0),
                   fails ? ErrorTimeout : ErrorNone, oldest[channel], credit_t'(0)});
  endfunction

  function automatic void add_response();
    int channel = pick(0, UsedChannels - 1);
    incoming_t response = incoming_t'(noise());
    response.opcode = 8'(pick('h10, 'h12));
    response.qp = records[channel].local_qp[23:0] + (24'(one_in(16)) << pick(ChannelBits, 23));
    response.source_ip = records[channel].peer_ip + (32'(one_in(16)) << pick(0, 31));
    response.psn = oldest[channel] + psn_t'(pick(-1, outstanding[channel]));
    if (!one_in(8)) response.extension[7:0] = 8'(one_in(3) ? pick('h60, 'h64) : pick(0, 'h1f));
    if (response.opcode != ReadOnly) response.payload_bytes = '0;
    u_responses.put(response);
  endfunction

  // Steps of `body` up to one of `last`, which alone has the payload.
  function automatic void want_walk(step_e body, int steps, step_t last);
    for (int i = 0; i < steps; i++) begin
      step_t step = last, care = '0;
      {care.kind, care.channel, care.psn, care.payload_bytes} = '1;
      step.psn = oldest[last.channel] + psn_t'(i);
      if (i < steps - 1) {step.kind, step.payload_bytes} = {body, length_t'(0)};
      if (step.kind == StepIgnore) care.psn = '0;
      if (step.kind == StepAnswer) {care.answer, care.value} = '1;
      if (step.kind == StepRefused) care.refusal = '1;
      u_out.want(step, care);
    end
  endfunction

  function automatic void take_response(incoming_t response);
    channel_t channel = channel_t'(response.qp);
    int syndrome = int'(response.extension[7:0]);
    int distance = int'(psn_t'(response.psn - oldest[channel]));
    step_t last = '0;
    last.channel = channel;
    last.kind = syndrome < 'h20 ? (response.opcode == Acknowledge ? StepCover : StepAnswer) :
        syndrome == 'h60 ? StepGap : syndrome inside {['h61 : 'h63]} ? StepRefused : StepIgnore;
    if (!is_alive[channel] || distance >= outstanding[channel] ||
        32'(response.qp) != records[channel].local_qp ||
        response.source_ip != records[channel].peer_ip) begin
      last.kind = StepIgnore;
    end
    last.answer = response.opcode == ReadOnly ? AnswerRead : AnswerAtomic;
    last.refusal = 2'(syndrome);
    last.payload_bytes = response.payload_bytes;
    last.value = response.opcode == ReadOnly ? response.extension[95:32] :
        reversed(response.extension[95:32]);
    count(CounterStaleResponses, last.kind == StepIgnore);
    want_walk(StepCover, last.kind == StepIgnore ? 1 : distance + 1, last);
  endfunction

  function automatic void take_call(channel_t channel, step_e if_alive, step_e if_dead);
    step_t last = '0;
    last.channel = channel;
    last.kind = outstanding[channel] == 0 ? StepIgnore : is_alive[channel] ? if_alive : if_dead;
    want_walk(last.kind, last.kind inside {StepIgnore, StepTick} ? 1 : outstanding[channel], last);
  endfunction

  function automatic void add_spoilt();
    step_t last = '0;
    int distance;
    last.channel = channel_t'(pick(0, UsedChannels - 1));
    distance = pick(-1, outstanding[last.channel]);
    last.kind = is_alive[last.channel] && distance >= 0 && distance < outstanding[last.channel] ?
        StepSpoilt : StepIgnore;
    u_spoilt.put({1'b0, last.channel, oldest[last.channel] + psn_t'(distance)});
    want_walk(StepIgnore, last.kind == StepIgnore ? 1 : distance + 1, last);
  endfunction

  int resends = 0;

  always @(posedge clk_i) begin
    if (begins && round % 3 == 1) for (int i = 0; i < UsedChannels; i++) set_channel(i);
    if (begins && round % 3 == 0) repeat (20) add_spoilt();
    if (begins && round % 3 == 2) begin
      repeat (80) add_response();
      repeat (20) u_ticks.put(channel_t'(pick(0, UsedChannels - 1)));
      repeat (20) u_resends.put(channel_t'(pick(0, UsedChannels - 1)));
    end
    if (response_valid_i && response_ready_o) take_response(response_i);
    if (tick_valid_i && tick_ready_o) take_call(tick_i, StepTick, StepAbort);
    if (resends != 0) check(resending_o, "resending_o tells of resends inside");
    if (resend_valid_i && resend_ready_o) begin
      take_call(resend_i, StepResend, StepIgnore);
      if (is_alive[resend_i]) resends += outstanding[resend_i];
    end
    if (looks_up_o) {announced_channel_q, announced_psn_q} <= {next_channel_o, next_psn_o};
    if (valid_o && !resetting) begin
      check(step_o.channel == announced_channel_q && step_o.psn == announced_psn_q,
            "it tells which step comes next");
    end
    if (valid_o && ready_i && !resetting) resends -= int'(step_o.kind == StepResend);
  end
endmodule
