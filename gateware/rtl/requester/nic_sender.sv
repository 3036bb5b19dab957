// Admits packets to their channels, one in each cycle: gives each a PSN and a slot, and reports how
// every turn ended. The first packet that is in error stops its queue, and uses no PSN.
//
// A packet that finds its channel full waits a little. Then its queue is parked and the rest of the
// turn dropped, so that a slow or dead peer holds up only the queues that talk to it. So is a
// packet that must wait for its order or its rate. It waits longer while it is in nobody's way,
// since a parked queue must fetch its descriptors again. One from the direct port gets a verdict at
// once instead.
module nic_sender
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
#(
    // In cycles, and powers of two. A large packet takes 84 on the wire, and a round trip over PCIe
    // at both ends about 400.
    parameter int unsigned Patience = 128,
    parameter int unsigned LonePatience = 1024
) (
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    input  logic    valid_i,
    output logic    ready_o,
    input  packet_t packet_i,
    input  logic    contended_i,  // something other than this turn needs the sender

    // For a stage that keeps a rate for each channel. It holds a packet back, and wakes its queue.
    output logic     looks_up_o,
    output channel_t next_channel_o,  // of the packet that is here from the next cycle
    input  logic     paced_i,
    output logic     parks_o,
    input  logic     wake_i,

    // A packet is sent in the cycle where `sends_o` is high, which needs room. Unless it is
    // unreliable, it takes a slot and a PSN too.
    input  logic      room_i,
    input  logic      has_slot_i,
    input  logic      scarce_i,   // slots are running out
    input  logic      drained_i,  // every payload of the packets that were sent has been read
    output logic      sends_o,
    output logic      numbers_o,
    output numbered_t numbered_o,
    output sent_t     sent_o,

    output logic            verdict_valid_o,
    output direct_verdict_t verdict_o,

    input logic   finished_valid_i,
    input queue_t finished_queue_i,
    input tally_t finished_i,

    input logic     acked_valid_i,
    input channel_t acked_channel_i,
    input acked_t   acked_i,

    output logic    report_valid_o,
    input  logic    report_ready_i,
    output report_t report_o,

    output membership_t inspected_membership_o,
    output sent_t       inspected_sent_o,
    output acked_t      inspected_acked_o,
    output events_t     events_o,
    output logic        quiet_o,
    output logic        idle_o
);
  packet_t packet_q;
  membership_t membership;
  sent_t sent;
  acked_t acked;
  channel_t channel;
  logic held_q, names_channel_q, load, leaves;

  // A note looks at the twin of its channel.
  assign next_channel_o = channel_t'(packet_i.channel) ^ channel_t'(packet_i.notes_twin);
  assign channel = channel_t'(packet_q.channel);
  assign ready_o = !setup_i.busy && (!held_q || leaves);
  assign load = valid_i && ready_o;
  assign looks_up_o = load;

  always_ff @(posedge clk_i) begin
    if (ready_o) held_q <= valid_i;
    if (load) begin
      packet_q <= packet_i;
      names_channel_q <= 32'(packet_i.channel) < Channels;
    end
    if (rst_i) held_q <= 1'b0;
  end

  nic_setup_table #(
      .T(membership_t),
      .Depth(Channels)
  ) u_memberships (
      .clk_i,
      .setup_i,
      .set_i(opens_or_closes(setup_i)),
      .set_entry_i(membership_from(setup_i)),
      .load_i(load),
      .index_i(next_channel_o),
      .entry_o(membership)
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
      .index_i(next_channel_o),
      .entry_o(sent),
      .write_i(numbers_o),
      .write_index_i(channel),
      .write_entry_i(sent_o)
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
      .index_i(next_channel_o),
      .entry_o(acked),
      .write_i(acked_valid_i),
      .write_index_i(acked_channel_i),
      .write_entry_i(acked_i)
  );

  assign inspected_membership_o = membership;
  assign inspected_sent_o = sent;
  assign inspected_acked_o = acked;

  // ---- Decide
  error_t error;
  effect_t effect;
  psn_t noted_psn_q;
  logic [WindowBits:0] outstanding;
  credit_t in_use;
  logic [$clog2(LonePatience):0] waited_q;
  logic gives_up_q;
  logic skipping_q, reporting_q, twin_busy_q, acts, is_member, is_supported, is_clear, is_mark;
  logic is_void, has_failed, has_room, waits, fits, accepts, stops, parks, is_direct, judges;

  assign is_direct = HasDirectPort && packet_q.direct;
  assign is_mark = HasOrdering && packet_q.request.opcode == OrderMark;
  // A mark is left out where the twin has nothing outstanding.
  assign is_void = packet_q.empty || (is_mark && !twin_busy_q);
  assign is_member = names_channel_q && membership.open &&
      membership.domain == packet_q.request.domain;
  assign is_supported = packet_q.unreliable ? membership.extended_opcodes :
      is_mark ? membership.twin :
      packet_q.request.opcode[7:5] != VendorAtomic || membership.vendor_opcodes;
  // What follows a failed twin's operations must not take effect without them.
  assign has_failed = acked.error != ErrorNone &&
      (!is_void || (packet_q.notes_twin && is_member && membership.twin));
  assign is_clear = packet_q.error == ErrorNone && !has_failed &&
      (is_void || (is_member && is_supported));
  assign error = packet_q.error != ErrorNone ? packet_q.error :
      !is_void && !is_member ? ErrorNoChannel : has_failed ? acked.error :
      !is_void && !is_supported ? ErrorUnsupported : ErrorNone;

  assign outstanding = sent.next_psn[WindowBits:0] - acked.oldest_psn[WindowBits:0];
  assign in_use = sent.spent - acked.returned;
  // The last slots go two to a channel, so that a few dead peers cannot take them all.
  assign has_room = has_slot_i && !outstanding[WindowBits] &&
      (!scarce_i || outstanding >> 1 == '0) &&
      (packet_q.request.answer == AnswerNone || in_use <= credit_t'(Credits - LargeCost));
  assign fits = (has_room || packet_q.unreliable) && !waits && !paced_i;
  assign acts = held_q && !setup_i.busy && (is_direct || !skipping_q) && !reporting_q;

  assign sends_o = acts && is_clear && !is_void && fits && room_i;
  assign numbers_o = sends_o && !packet_q.unreliable;
  assign accepts = acts && !is_direct && is_clear && (is_void || (fits && room_i));
  assign stops = acts && !is_direct && !is_clear;
  assign parks = acts && !is_direct && is_clear && !is_void && !fits && gives_up_q;
  assign parks_o = parks;
  assign judges = acts && is_direct && (!is_clear || !fits || room_i);
  // A packet that ends its turn early stays one more cycle, and leaves as the first to be skipped.
  assign leaves = is_direct ? judges : accepts || skipping_q;

  always_comb begin
    numbered_o = '{channel: channel, psn: sent.next_psn, request: packet_q.request};
    numbered_o.request.effect = effect;
    if (is_mark) numbered_o.request.address = 64'(noted_psn_q);
  end

  assign sent_o = '{next_psn: sent.next_psn + 1'b1, spent: sent.spent + cost_of(packet_q.request)};

  always_ff @(posedge clk_i) begin
    if (acts && packet_q.notes_twin) begin
      twin_busy_q <= is_member && membership.twin && outstanding != '0;
      noted_psn_q <= sent.next_psn;
    end
    verdict_valid_o <= judges && !rst_i;
    verdict_o <= '{busy: is_clear && !fits, error: error};
  end

  logic order_wakes, order_idle;

  if (HasOrdering) begin : gen_order
    nic_order_gate u_order (
        .clk_i,
        .rst_i,
        .setup_i,
        .load_i(load),
        .next_queue_i(packet_i.request.queue_id),
        .packet_i(packet_q),
        .waits_o(waits),
        .effect_o(effect),
        .numbers_i(numbers_o),
        .parks_i(parks),
        .finished_valid_i,
        .finished_queue_i,
        .finished_i,
        .wake_o(order_wakes),
        .idle_o(order_idle)
    );
  end else begin : gen_no_order
    logic unused;
    assign {waits, effect, order_wakes, order_idle} = {1'b0, packet_q.request.effect, 2'b01};
    assign unused = ^{finished_valid_i, finished_queue_i, finished_i, packet_q};
  end

  // ---- Report. Any progress on a channel that parked a queue wakes all that are parked.
  bookmark_t resume_q;
  logic [$bits(report_o.unreliable)-1:0] unreliable_q, unreliable_d;
  logic moved_q, wake_q, draining_q, ends_turn, loses_store, channel_wakes, filter_idle;

  nic_wake_filter #(
      .Bits(ChannelBits)
  ) u_awaited (
      .clk_i,
      .rst_i,
      .awaits_i(parks && !has_room),
      .awaits_any_i(!has_slot_i),
      .awaited_i(channel),
      .progress_i(acked_valid_i),
      .progressed_i(acked_channel_i),
      .wake_o(channel_wakes),
      .idle_o(filter_idle)
  );

  assign ends_turn = stops || parks || (accepts && packet_q.ends_turn);
  assign loses_store = judges && !is_clear && packet_q.request.effect.owner == ForStore;
  assign unreliable_d = unreliable_q + 1'b1;

  logic completes_unreliable;
  assign completes_unreliable = sends_o && packet_q.unreliable &&
      packet_q.request.effect.completes != '0;

  // An unreliable turn's report completes its puts, so it waits until their sources are free.
  assign report_valid_o = reporting_q && !draining_q;

  always_ff @(posedge clk_i) begin
    if (acts && !fits && !gives_up_q) waited_q <= waited_q + 1'b1;
    if (32'(waited_q) >= (contended_i ? Patience : LonePatience)) gives_up_q <= 1'b1;
    if (leaves || !held_q) {waited_q, gives_up_q} <= '0;

    if (accepts) begin
      resume_q <= packet_q.after;
      moved_q  <= 1'b1;
    end
    if (completes_unreliable) unreliable_q <= unreliable_d;
    if (ends_turn) {moved_q, unreliable_q} <= '0;
    if (held_q && !setup_i.busy && packet_q.ends_turn) skipping_q <= 1'b0;
    if (stops || parks) skipping_q <= 1'b1;

    if (report_valid_o && report_ready_i) reporting_q <= 1'b0;
    if (drained_i) draining_q <= 1'b0;
    if (!reporting_q) begin
      reporting_q <= ends_turn || loses_store || wake_q;
      draining_q <= ends_turn && packet_q.unreliable;
      report_o <= '{
          wake: wake_q,
          ends_turn: ends_turn,
          pushed: packet_q.pushed,
          parks: parks,
          moved: moved_q || accepts,
          loses_store: loses_store,
          unreliable: completes_unreliable ? unreliable_d : unreliable_q,
          queue_id: packet_q.request.queue_id,
          epoch: packet_q.request.epoch,
          resume: accepts ? packet_q.after : resume_q,
          error: error,
          channel: packet_q.channel ^ 16'(packet_q.notes_twin && packet_q.error == ErrorNone)
      };
      wake_q <= 1'b0;
    end
    if (channel_wakes || order_wakes || wake_i) wake_q <= 1'b1;

    if (rst_i) {moved_q, unreliable_q, skipping_q, reporting_q, draining_q, wake_q} <= '0;
  end

  always_comb begin
    events_o = '0;
    events_o[CounterRequestsSent] = sends_o;
    events_o[CounterOrderMarks] = sends_o && is_mark;
    events_o[CounterDirectRequests] = sends_o && is_direct;
    events_o[CounterBadDescriptors] = stops;
  end

  assign quiet_o = !held_q && !reporting_q;
  assign idle_o  = quiet_o && !wake_q && filter_idle && order_idle && !verdict_valid_o;

  logic unused;
  assign unused = packet_q.packable;
endmodule
