// Turns of good and bad packets meet channels that drain slowly, or for a while not at all. Packets
// go in order and within every limit, each turn's report says how far it came, a turn parks only
// on a full or paced channel, and a wake follows. Direct packets come anywhere, and get verdicts.
// Some turns are unreliable, and some packets follow a note and an order mark.
module nic_sender_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int StandardChannel = 3, ForeignChannel = 4, FailedChannel = 5, ClosedChannel = 6;
  localparam int Patience = 16, LonePatience = 64;

  logic rst_i, valid_i, ready_o, room_i, has_slot_i, sends_o, acked_valid_i;
  logic report_valid_o, report_ready_i, quiet_o, idle_o, retires, scarce_i;
  logic looks_up_o, paced_i = 1'b0, wake_i = 1'b0, drained_i = 1'b0, numbers_o, verdict_valid_o;
  logic finished_valid_i = 1'b0;
  channel_t next_channel_o;
  direct_verdict_t verdict_o;
  queue_t finished_queue_i = '0;
  tally_t finished_i = '0;
  setup_t setup_i;
  packet_t packet_i;
  numbered_t numbered_o;
  sent_t sent_o, inspected_sent_o;
  channel_t acked_channel_i;
  acked_t acked_i, inspected_acked_o;
  report_t report_o;
  membership_t inspected_membership_o;
  events_t events_o;

  logic parks_o, contended_i = 1'b0;

  nic_sender #(.Patience(Patience), .LonePatience(LonePatience)) u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, idle_o, events_o);
  tb_host u_host (clk_i, setup_i);
  tb_source #(packet_t) u_in (clk_i, valid_i, ready_o, packet_i);
  tb_source #(logic [ChannelBits+$bits(acked_t)-1:0]) u_acks (
      clk_i, retires, !setup_i.busy, {acked_channel_i, acked_i}
  );
  tb_stall #(.Holds(1'b0)) u_out (clk_i, sends_o, room_i, 1'b0);
  tb_stall #(report_t) u_reports (clk_i, report_valid_o, report_ready_i, report_o);

  assign acked_valid_i = retires && !setup_i.busy;

  // A packet's key is its place here, and its error is the one that it deserves.
  packet_t packets[$];
  logic was_sent[$], was_void[$];
  int directs[$];  // places, still to be judged
  int stores_lost = 0, marks = 0, voids = 0, verdicts_seen[2] = '{0, 0};
  logic is_drained = 1'b1, was_paced = 1'b0;
  psn_t noted_psn;
  logic twin_was_busy;
  int reported = 0, latest_sent = -1;  // places
  sent_t sent[Channels];
  acked_t acked[Channels], promised[Channels];
  credit_t costs[Channels*Window];
  int was_full_at[Channels] = '{default: 0};
  int outstanding = 0, reported_at = 0, parkings = 0, frozen_until = 0;
  logic [Channels-1:0] parked_on = '0;
  int overdue = 0;  // cycles in which a wake could have been reported
  logic [15:0] errors_seen = '0;

  function automatic packet_t pick_packet();
    packet_t packet = packet_t'(noise());
    int channel = one_in(40) ? pick(StandardChannel, ClosedChannel) : pick(0, round % 4);
    {packet.notes_twin, packet.direct, packet.unreliable} = '0;
    {packet.awaits_ordered, packet.awaits_answers, packet.request.effect.in_order} = '0;
    packet.error = one_in(100) ? ErrorMalformed : one_in(100) ? ErrorLocalAccess : ErrorNone;
    packet.channel = 16'(channel) + (16'(one_in(100)) << pick(ChannelBits, 15));
    packet.request.domain = 16'd1;
    packet.request.answer = answer_e'(round % 3 == 0 || one_in(8) ? pick(0, 2) : 0);
    packet.request.length = length_t'(pick(255, 258));
    packet.request.opcode = one_in(8) ? 8'(pick('hc0, 'hdf)) : WriteOnly;
    return packet;
  endfunction

  function automatic void offer(packet_t packet);
    int channel = int'(packet.channel);
    packet.request.key = packets.size();
    u_in.put(packet);
    if (packet.error == ErrorNone && !packet.empty) begin
      packet.error = channel >= Channels || channel inside {ForeignChannel, ClosedChannel} ?
              ErrorNoChannel :
          channel == FailedChannel ? ErrorTimeout :
          channel == StandardChannel && (packet.unreliable || packet.request.opcode != WriteOnly) ?
              ErrorUnsupported : ErrorNone;
    end
    if (packet.direct) directs.push_back(packets.size());
    packets.push_back(packet);
    was_sent.push_back(1'b0);
    was_void.push_back(1'b0);
  endfunction

  function automatic void add_direct();
    packet_t packet = pick_packet();
    {packet.direct, packet.pushed, packet.ends_turn, packet.empty} = 4'b1000;
    packet.request.effect.owner = one_in(2) ? ForStore : ForDirect;
    offer(packet);
  endfunction

  function automatic void add_packet(packet_t turn, logic ends_turn);
    packet_t packet = pick_packet(), mark;
    {packet.pushed, packet.ends_turn, packet.empty} = {turn.pushed, ends_turn, one_in(12)};
    {packet.request.queue_id, packet.request.epoch} = {turn.request.queue_id, turn.request.epoch};
    packet.unreliable = turn.unreliable;
    if (one_in(10)) add_direct();
    if (!turn.unreliable && packet.channel < 2 && one_in(6)) begin
      mark = packet;
      {mark.request.opcode, mark.request.answer, mark.error} = {8'he0, AnswerNone, ErrorNone};
      {mark.ends_turn, mark.empty, mark.notes_twin} = 3'b011;
      offer(mark);
      {mark.empty, mark.notes_twin} = '0;
      offer(mark);
    end
    offer(packet);
  endfunction

  function automatic void open_channels();
    for (int i = 0; i < UsedChannels; i++) begin
      channel_config_t record = pick_channel(i);
      record.flags |= ChannelExtendedOpcodes | ChannelTwin;
      if (i == StandardChannel) record.flags = '0;
      if (i == ForeignChannel) record.domain = 16'h8001;
      u_host.issue(CommandOpenChannel, i, record);
      if (i == ClosedChannel) u_host.issue(CommandCloseChannel, i, record);
      sent[i] = {psn_t'(record.send_psn), credit_t'(0)};
      acked[i] = {i == FailedChannel ? ErrorTimeout : ErrorNone, sent[i]};
      promised[i] = acked[i];
    end
    u_acks.put({channel_t'(FailedChannel), acked[FailedChannel]});
    u_in.held = 1'b1;
  endfunction

  function automatic int packets_on(channel_t channel);
    return int'(psn_t'(sent[channel].next_psn - acked[channel].oldest_psn));
  endfunction

  function automatic int credits_on(channel_t channel);
    return int'(credit_t'(sent[channel].spent - acked[channel].returned));
  endfunction

  function automatic void take_packet();
    channel_t channel = numbered_o.channel;
    int place = numbered_o.request.key;
    packet_t packet = packets[place];
    credit_t cost = credit_t'(credits_for(packet.request));
    check(place > latest_sent && (place >= reported || packet.direct),
          "packets go once, in order");
    check(!packet.empty && packet.error == ErrorNone, "only good packets go");
    if (packet.request.opcode == 8'he0) begin
      check(twin_was_busy, "a mark goes only if the twin had something outstanding");
      packet.request.address = 64'(noted_psn);
      marks++;
      count(CounterOrderMarks);
    end
    packet.request.effect.place = numbered_o.request.effect.place;
    check(numbered_o == {channel_t'(packet.channel), sent[channel].next_psn, packet.request},
          "a packet gets its channel's next PSN");
    check(room_i && !paced_i && numbers_o == !packet.unreliable,
          "a packet needs room and its rate");
    if (numbers_o) begin
      costs[{channel, numbered_o.psn[WindowBits-1:0]}] = cost;
      sent[channel] = {numbered_o.psn + 1'b1, sent[channel].spent + cost};
      check(sent_o == sent[channel], "it tells what has been sent");
      check(has_slot_i && packets_on(channel) <= (scarce_i ? 2 : Window) &&
            credits_on(channel) <= Credits, "a packet stays within every limit");
    end else begin
      is_drained = 1'b0;
    end
    count(CounterDirectRequests, packet.direct);
    was_sent[place] = 1'b1;
    latest_sent = place;
    outstanding += int'(numbers_o);
    seen++;
    count(CounterRequestsSent);
  endfunction

  function automatic void take_verdict();
    int place = directs.pop_front();
    packet_t packet = packets[place];
    check(verdict_o.error == packet.error && was_sent[place] == (verdict_o == '0),
          "a verdict says what became of its packet");
    stores_lost += int'(packet.error != ErrorNone && packet.request.effect.owner == ForStore);
    verdicts_seen[verdict_o.busy]++;
  endfunction

  function automatic packet_t next_of_turn();
    packet_t packet = packets[reported];
    while (packet.direct) begin
      reported++;
      packet = packets[reported];
    end
    return packet;
  endfunction

  function automatic void take_report(report_t report);
    packet_t packet = next_of_turn();
    int unreliable = 0;
    bookmark_t resume = report.resume;
    logic moved = 1'b0, halted = 1'b0, parks = 1'b0, is_over = 1'b0;
    error_t error = ErrorNone;
    check(reported < packets.size() && report.queue_id == packet.request.queue_id &&
          report.epoch == packet.request.epoch && report.pushed == packet.pushed,
          "reports follow the turns");
    while (!is_over) begin
      packet = next_of_turn();
      unreliable += int'(was_sent[reported] && packet.unreliable &&
          packet.request.effect.completes != '0);
      if (halted) begin
        check(!was_sent[reported], "the rest of a turn that ended early is dropped");
      end else if (packet.error == ErrorNone &&
          (packet.empty || was_sent[reported] || was_void[reported])) begin
        {moved, resume} = {1'b1, packet.after};
      end else begin
        {halted, error, parks} = {1'b1, packet.error, packet.error == ErrorNone};
        if (parks && round % 5 != 4) parked_on[channel_t'(packet.channel)] = 1'b1;
        check(parks || report.channel == packet.channel, "an error names its channel");
        check(!parks || was_paced || was_full_at[channel_t'(packet.channel)] >= reported_at,
              "a turn parks only on a full channel");
      end
      is_over = packet.ends_turn;
      reported++;
    end
    check({report.error, report.parks, report.moved, report.resume} ==
          {error, parks, moved, resume},
          "a report says how its turn ended");
    check(int'(report.unreliable) == unreliable && (unreliable == 0 || is_drained),
          "unreliable puts are reported once their sources are free");
    was_paced = paced_i;
    count(CounterBadDescriptors, error != ErrorNone);
    errors_seen[error] = 1'b1;
    reported_at = cycle;
    parkings += int'(parks);
  endfunction

  function automatic void retire_on(channel_t channel);
    acked_t next = promised[channel];
    if (next.oldest_psn == sent[channel].next_psn) return;
    next.returned += costs[{channel, next.oldest_psn[WindowBits-1:0]}];
    next.oldest_psn++;
    promised[channel] = next;
    u_acks.put({channel, next});
  endfunction

  int waited = 0, contended_for = 0, lone_parkings = 0;
  logic was_contended = 1'b0;

  function automatic void time_the_wait();
    if (parks_o) begin
      check(waited >= (was_contended ? Patience : LonePatience), "a packet waits before it parks");
      lone_parkings += int'(!was_contended);
    end
    if (u_dut.acts && u_dut.is_clear && !u_dut.is_void && !u_dut.fits) begin
      check(waited <= LonePatience + 1 && (waited <= Patience + 1 || contended_for < 2),
            "a packet waits long only in nobody's way");
      waited++;
      contended_for += int'(contended_i);
    end
    was_contended |= contended_i;
    if (!contended_i) contended_for = 0;
    if (ready_o) {waited, contended_for, was_contended} = '0;
  endfunction

  always @(posedge clk_i) begin
    if (one_in(200)) contended_i <= !contended_i;
    if (round > 0) time_the_wait();
    if (begins) begin
      open_channels();
      repeat (80) begin
        automatic packet_t turn = packet_t'(noise());
        turn.unreliable = one_in(8);
        for (int left = pick(1, 12); left > 0; left--) add_packet(turn, left == 1);
      end
    end
    has_slot_i <= outstanding + int'(numbers_o) < Slots;
    scarce_i <= outstanding >= Slots * 3 / 4 && round % 2 == 0;
    if (round > 0) begin
      for (int i = 0; i < UsedChannels; i++) begin
        if (!has_slot_i || packets_on(channel_t'(i)) >= (scarce_i ? 2 : Window) ||
            credits_on(channel_t'(i)) > Credits - LargeCost) begin
          was_full_at[i] = cycle;
        end else if (parked_on[i] && packets_on(channel_t'(i)) < 2 && !report_valid_o) begin
          overdue++;
        end
      end
      check(overdue < 8 * UsedChannels, "room on a channel wakes the queues parked on it");
      if (round % 5 == 4 && one_in(paced_i ? 20 : 60) || paced_i && unsent == 0) begin
        paced_i <= !paced_i;
      end
      wake_i <= paced_i && one_in(10);
      drained_i <= one_in(4);
      was_paced |= paced_i;
      is_drained |= drained_i;
      // The note is judged where it lies, since nothing leaves for it.
      if (u_dut.acts && u_dut.packet_q.notes_twin) begin
        automatic channel_t twin = u_dut.channel ^ channel_t'(1);
        {twin_was_busy, noted_psn} = {packets_on(twin) != 0, sent[twin].next_psn};
        was_void[u_dut.packet_q.request.key+1] = !twin_was_busy;
        voids += int'(!twin_was_busy);
      end
      if (looks_up_o) begin
        check(next_channel_o == channel_t'(packet_i.channel ^ 16'(packet_i.notes_twin)),
              "it looks up");
      end
      if (verdict_valid_o) take_verdict();
      if (sends_o) take_packet();
      if (report_valid_o && report_ready_i) begin
        if (report_o.ends_turn) take_report(report_o);
        stores_lost -= int'(report_o.loses_store);
        if (report_o.wake) {parked_on, overdue} = '0;
      end
      if (acked_valid_i) begin
        acked[acked_channel_i] = acked_i;
        if (acked_i.error == ErrorNone) outstanding--;
        u_in.held = 1'b0;
      end
      if (one_in(300)) frozen_until = cycle + pick(0, 400);
      if (cycle > frozen_until && u_acks.items.size() < 2) retire_on(channel_t'(pick(0, 3)));
      unfinished = outstanding;
    end
    if (settled) begin
      check(reported == packets.size() && parked_on == '0, "turns are reported and woken");
    end
    if (settled) check(directs.size() == 0 && stores_lost == 0, "direct packets are answered");
    if (settled && round == 10) begin
      check(marks > 5 && voids > 5 && verdicts_seen[0] > 5 && verdicts_seen[1] > 5,
            "all kinds are seen");
      check(lone_parkings > 0, "a packet in nobody's way parks in the end");
      check(parkings > 5 && $countones(errors_seen) == 6, "turns end in every way");
    end
  end
endmodule
