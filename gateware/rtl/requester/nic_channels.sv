// The requester's transport layer, which makes channels reliable and knows nothing of rings: it
// numbers packets, keeps them until they are acknowledged, and sends them again when it must.
module nic_channels
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
  import nic_requester_pkg::*;
(
    input logic        clk_i,
    input logic        rst_i,
    input setup_t      setup_i,
    input settings_t   settings_i,
    input logic        pause_i,     // take no response and no tick
    input logic [63:0] now_i,

    input  logic    valid_i,
    output logic    ready_o,
    input  packet_t packet_i,
    input  logic    contended_i,  // as the sender's

    output logic            verdict_valid_o,
    output direct_verdict_t verdict_o,

    input logic   finished_valid_i,
    input queue_t finished_queue_i,
    input tally_t finished_i,

    output logic    report_valid_o,
    input  logic    report_ready_i,
    output report_t report_o,

    // Unlike other streams, this one is valid only when it is ready.
    output logic      numbered_valid_o,
    input  logic      numbered_ready_i,
    output numbered_t numbered_o,
    output via_e      via_o,
    input  traffic_t  traffic_i,
    input  logic      drained_i,
    input  logic      spoilt_valid_i,
    input  spoilt_t   spoilt_i,

    input  logic      response_valid_i,
    output logic      response_ready_o,
    input  incoming_t response_i,

    output logic     landing_valid_o,
    input  logic     landing_ready_i,
    output landing_t landing_o,

    output membership_t        inspected_membership_o,
    output sent_t              inspected_sent_o,
    output acked_t             inspected_acked_o,
    output logic        [ 7:0] inspected_flags_o,
    output logic               timer_armed_o,
    output logic        [63:0] timer_due_o,
    output events_t            events_o,
    output logic               quiet_o,
    output logic               idle_o
);
  logic has_slot, scarce, sends, numbers, resends, resending_q, acked_valid;
  logic sender_quiet, sender_idle, looks_up, paced, parks, wakes, rests, passes, room;
  channel_t next_sent_channel;
  via_e vias[2];
  numbered_t fresh, resent;
  sent_t sent;
  acked_t acked;
  step_t walked, step;
  events_t sender_events, walker_events, retirer_events;

  // New packets wait while any channel resends: they would only be dropped after its gap.
  assign numbered_valid_o = sends || (resends && passes);
  assign numbered_o = resending_q ? resent : fresh;
  assign via_o = vias[resending_q];
  assign room = numbered_ready_i && !rests;

  nic_sender u_sender (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i,
      .ready_o,
      .packet_i,
      .contended_i,
      .looks_up_o(looks_up),
      .next_channel_o(next_sent_channel),
      .paced_i(paced),
      .parks_o(parks),
      .wake_i(wakes),
      .room_i(room && !resending_q),
      .has_slot_i(has_slot),
      .scarce_i(scarce),
      .drained_i,
      .sends_o(sends),
      .numbers_o(numbers),
      .numbered_o(fresh),
      .sent_o(sent),
      .verdict_valid_o,
      .verdict_o,
      .finished_valid_i,
      .finished_queue_i,
      .finished_i,
      .acked_valid_i(acked_valid),
      .acked_channel_i(step.channel),
      .acked_i(acked),
      .report_valid_o,
      .report_ready_i,
      .report_o,
      .inspected_membership_o,
      .inspected_sent_o,
      .inspected_acked_o,
      .events_o(sender_events),
      .quiet_o(sender_quiet),
      .idle_o(sender_idle)
  );

  logic keeps_timer, tick_valid, tick_ready, timer_idle;
  channel_t tick;

  nic_timer u_timer (
      .clk_i,
      .rst_i,
      .setup_i,
      .settings_i,
      .now_i,
      .sent_i(numbers),
      .sent_channel_i(fresh.channel),
      .again_i(keeps_timer),
      .again_channel_i(step.channel),
      .valid_o(tick_valid),
      .ready_i(tick_ready && !pause_i),
      .channel_o(tick),
      .armed_o(timer_armed_o),
      .due_o(timer_due_o),
      .idle_o(timer_idle)
  );

  logic goes_back, resend_valid, resend_ready, resends_idle, unused_holds;
  logic step_valid, due_valid, due_ready;
  channel_t resend, due;

  // A resend that broke off comes back in a cycle with no step, so when none can go back.
  assign due_ready = !step_valid && !pause_i;

  nic_worklist #(
      .Depth(Channels)
  ) u_resends (
      .clk_i,
      .rst_i,
      .setup_i,
      .add_i(goes_back || (due_valid && due_ready)),
      .index_i(step_valid ? step.channel : due),
      .release_i(1'b1),
      .valid_o(resend_valid),
      .ready_i(resend_ready),
      .index_o(resend),
      .holds_o(unused_holds),
      .idle_o(resends_idle)
  );

  logic response_ready, walked_valid, walked_ready, walker_resending, walker_idle, walks;
  channel_t walked_channel;
  psn_t walked_psn;

  assign response_ready_o = response_ready && !pause_i;

  nic_walker u_walker (
      .clk_i,
      .rst_i,
      .setup_i,
      .response_valid_i(response_valid_i && !pause_i),
      .response_ready_o(response_ready),
      .response_i,
      .tick_valid_i(tick_valid && !pause_i),
      .tick_ready_o(tick_ready),
      .tick_i(tick),
      .resend_valid_i(resend_valid),
      .resend_ready_o(resend_ready),
      .resend_i(resend),
      .spoilt_valid_i,
      .spoilt_i,
      .sent_valid_i(numbers),
      .sent_channel_i(fresh.channel),
      .sent_i(sent),
      .acked_valid_i(acked_valid),
      .acked_channel_i(step.channel),
      .acked_i(acked),
      .looks_up_o(walks),
      .next_channel_o(walked_channel),
      .next_psn_o(walked_psn),
      .valid_o(walked_valid),
      .ready_i(walked_ready),
      .step_o(walked),
      .resending_o(walker_resending),
      .events_o(walker_events),
      .idle_o(walker_idle)
  );

  logic step_ready, next_moves, retires;
  logic inflight_resending, inflight_idle, retirer_idle;
  channel_t next_channel;
  slot_t slot;
  request_t request;

  nic_inflight u_inflight (
      .clk_i,
      .rst_i,
      .setup_i,
      .has_slot_o(has_slot),
      .scarce_o(scarce),
      .store_i(numbers),
      .numbered_i(fresh),
      .free_i(retires),
      .free_slot_i(slot),
      .looks_up_i(walks),
      .next_channel_i(walked_channel),
      .next_psn_i(walked_psn),
      .valid_i(walked_valid),
      .ready_o(walked_ready),
      .step_i(walked),
      .valid_o(step_valid),
      .ready_i(step_ready),
      .step_o(step),
      .slot_o(slot),
      .request_o(request),
      .next_moves_o(next_moves),
      .next_channel_o(next_channel),
      .resending_o(inflight_resending),
      .idle_o(inflight_idle)
  );

  nic_retirer u_retirer (
      .clk_i,
      .rst_i,
      .setup_i,
      .settings_i,
      .next_moves_i(next_moves),
      .next_channel_i(next_channel),
      .valid_i(step_valid),
      .ready_o(step_ready),
      .step_i(step),
      .request_i(request),
      .retires_o(retires),
      .goes_back_o(goes_back),
      .keeps_timer_o(keeps_timer),
      .acked_valid_o(acked_valid),
      .acked_o(acked),
      .room_i(room),
      .resends_o(resends),
      .numbered_o(resent),
      .landing_valid_o,
      .landing_ready_i,
      .landing_o,
      .events_o(retirer_events),
      .idle_o(retirer_idle)
  );

  logic steering_idle;
  channel_t next_channels[2];
  events_t steering_events;

  assign next_channels[0] = next_sent_channel;
  assign next_channels[1] = next_channel;

  nic_steering u_steering (
      .clk_i,
      .rst_i,
      .setup_i,
      .now_i,
      .traffic_i,
      .looks_up_i({next_moves, looks_up}),
      .next_channel_i(next_channels),
      .via_o(vias),
      .paced_o(paced),
      .parks_i(parks),
      .wake_o(wakes),
      .channel_i(step.channel),
      .psn_i(step.psn),
      .goes_back_i(goes_back),
      .timed_out_i(retirer_events[CounterTimeouts]),
      .retires_i(retires),
      .resends_i(resends),
      .passes_o(passes),
      .due_valid_o(due_valid),
      .due_ready_i(due_ready),
      .due_o(due),
      .sent_i(numbered_valid_o),
      .sent_channel_i(numbered_o.channel),
      .sent_via_i(via_o),
      .sent_bytes_i(numbered_o.request.length),
      .rests_o(rests),
      .inspected_flags_o,
      .events_o(steering_events),
      .idle_o(steering_idle)
  );

  // A resend takes several cycles to reach the retirer, so this is high well before it does.
  always_ff @(posedge clk_i) begin
    resending_q <= (!resends_idle || walker_resending || inflight_resending) && !rst_i;
  end

  always_comb begin
    events_o = sender_events | walker_events | retirer_events | steering_events;
    events_o[CounterRequestsResent] &= passes;
  end

  assign quiet_o = sender_quiet && resends_idle && walker_idle && inflight_idle && retirer_idle;
  assign idle_o = quiet_o && sender_idle && timer_idle && steering_idle && !resending_q;
endmodule
