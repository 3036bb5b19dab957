// Puts each channel's requests in order, one in each cycle, and decides what each one asks for.
// Only the expected PSN is executed. An earlier one is a duplicate: a read runs again, a fetching
// atomic gets its saved result, and anything else only an ACK. A later one draws one NAK for each
// gap.
//
// Only the last part of a request uses up its PSN and is answered. An order mark whose twin is not
// far enough counts as a gap, so that it comes again. After seven times it is left to the peer's
// timer, or a dead twin would keep it resending. An unreliable write stands outside all this.
//
// A request's claim on memory leaves a cycle before its action, so that its region is looked up
// while the decision is made. The claim means nothing unless the action is an access.
module nic_sequencer
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
(
    input logic      clk_i,
    input logic      rst_i,
    input setup_t    setup_i,
    input settings_t settings_i,

    input  logic      valid_i,
    output logic      ready_o,
    input  incoming_t packet_i,
    input  logic      more_i,    // parts of this request follow

    output logic   claim_valid_o,  // it moves when `ready_o`
    output claim_t claim_o,

    output logic    valid_o,
    input  logic    ready_i,
    output action_t action_o,

    output psn_t    inspected_o,  // the expected PSN
    output events_t events_o,
    output logic    idle_o
);
  // ---- What the packet alone tells
  logic [31:0] length, length_q;
  logic is_vendor, is_32, is_packed, fills_mtu;

  assign length = swap32(packet_i.extension.operand[31:0]);
  assign is_vendor = packet_i.opcode[7:5] == VendorAtomic;
  assign is_32 = is_vendor && packet_i.opcode[3];
  assign is_packed = HasPacking && packet_i.opcode == PackedWrite;
  assign fills_mtu = packet_i.payload_bytes == settings_i.mtu;

  incoming_t packet_q;
  psn_t more_psns_q;  // that a read takes, beyond the first
  logic held_q, load, acts, is_sound_q, is_vendor_q, is_32_q, is_atomic_q, fetching_q, continues_q;
  logic out_ready, more_q, is_packed_q, is_mark_q, is_unreliable_q;

  assign ready_o = !setup_i.busy && (!held_q || out_ready);
  assign load = valid_i && ready_o;
  assign acts = held_q && !setup_i.busy && out_ready;

  always_ff @(posedge clk_i) begin
    if (ready_o) held_q <= valid_i;
    if (load) begin
      packet_q <= packet_i;
      length_q <= length;
      more_psns_q <= packet_i.opcode == ReadRequest && length != '0 ?
          psn_t'((length - 1'b1) >> settings_i.mtu_order) : '0;
      more_q <= more_i;
      is_packed_q <= is_packed;
      is_mark_q <= HasOrdering && packet_i.opcode == OrderMark;
      is_unreliable_q <= HasOrdering && packet_i.opcode == UnreliableWrite;
      is_vendor_q <= is_vendor;
      is_32_q <= is_32;
      is_atomic_q <= is_vendor || is_packed || packet_i.opcode inside {CompareSwap, FetchAdd};
      fetching_q <= is_vendor ? packet_i.opcode[4] : !is_packed;
      continues_q <= packet_i.opcode inside {WriteMiddle, WriteLast};
      unique case (packet_i.opcode) inside
        WriteFirst: is_sound_q <= fills_mtu && length > 32'(settings_i.mtu);
        WriteMiddle: is_sound_q <= fills_mtu;
        WriteLast: is_sound_q <= 1'b1;
        WriteOnly, UnreliableWrite: is_sound_q <= length == 32'(packet_i.payload_bytes);
        OrderMark: is_sound_q <= HasOrdering && length == '0;
        PackedWrite: begin
          is_sound_q <= is_packed && packet_i.extension.address[58:56] == '0 &&
              length[31:3] == '0 && length[2:0] inside {3'd1, 3'd2, 3'd3, 3'd4};
        end
        // At the smallest MTU, a longer read could take half of all PSNs.
        ReadRequest: is_sound_q <= length <= 32'h4000_0000;
        CompareSwap, FetchAdd, [8'hc0 : 8'hdf]: begin
          is_sound_q <= packet_i.extension.address[57:56] == '0 &&
              (is_32 || !packet_i.extension.address[58]) &&
              (!is_vendor || packet_i.opcode[2:0] <= AtomicXor);
        end
        default: is_sound_q <= 1'b0;
      endcase
    end
    if (rst_i) held_q <= 1'b0;
  end

  // ---- What its channel tells
  peer_t peer;
  membership_t membership;
  sequence_t state, state_d, opened;
  channel_config_t record;
  logic is_known;

  assign record = setup_i.record;
  assign opened = '{expected_psn: record.receive_psn[23:0], default: '0};
  assign inspected_o = state.expected_psn;

  nic_setup_table #(
      .T(logic [$bits(peer_t)+$bits(membership_t)-1:0]),
      .Depth(Channels)
  ) u_peers (
      .clk_i,
      .setup_i,
      .set_i(opens_or_closes(setup_i)),
      .set_entry_i({peer_from(setup_i), membership_from(setup_i)}),
      .load_i(load),
      .index_i(channel_t'(packet_i.qp)),
      .entry_o({peer, membership})
  );

  nic_state_table #(
      .T(sequence_t),
      .Depth(Channels)
  ) u_states (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandOpenChannel)),
      .set_entry_i(opened),
      .load_i(load),
      .index_i(channel_t'(packet_i.qp)),
      .entry_o(state),
      .write_i(acts && is_known && !more_q && !is_unreliable_q),
      .write_index_i(channel_t'(packet_q.qp)),
      .write_entry_i(state_d)
  );

  psn_t ahead;
  address_t address;
  logic [31:0] key;
  logic is_expected, is_duplicate, is_read, is_valid, fits_message, executes, leaves_message_open;
  logic looks, is_early, is_tired, has_twin_q, twin_reached_q;
  psn_t twin_ahead;

  assign ahead = packet_q.psn - state.expected_psn;
  assign is_known = is_from(peer, packet_q);
  assign is_expected = packet_q.psn == state.expected_psn;
  assign is_duplicate = ahead[23];
  assign is_read = packet_q.opcode == ReadRequest;
  assign leaves_message_open = packet_q.opcode inside {WriteFirst, WriteMiddle};
  assign is_valid = is_sound_q && (!(is_vendor_q || is_packed_q) || membership.vendor_opcodes) &&
      (!is_unreliable_q || membership.extended_opcodes) &&
      (!is_mark_q || (membership.twin && has_twin_q));
  assign looks = is_mark_q && more_q;
  assign twin_ahead = state.expected_psn - psn_t'(swap64(packet_q.extension.address));
  assign is_early = is_mark_q && is_expected && is_valid && !twin_reached_q;
  assign is_tired = state.early_marks == '1;
  assign fits_message = !continues_q ? state.write_remaining == '0 :
      leaves_message_open ? state.write_remaining > 32'(packet_q.payload_bytes) :
      state.write_remaining == 32'(packet_q.payload_bytes) && packet_q.payload_bytes != '0;
  assign executes = is_expected && is_valid && fits_message && (!is_mark_q || twin_reached_q);
  assign address = continues_q ? state.write_address :
      address_t'(swap64(packet_q.extension.address));
  assign key = continues_q ? state.write_key : swap32(packet_q.extension.key);

  always_comb begin
    state_d = state;
    if (is_early || (!is_expected && !is_duplicate)) state_d.gap_reported = 1'b1;
    if (is_early && !is_tired) state_d.early_marks = state.early_marks + 1'b1;
    if (executes) begin
      state_d.gap_reported = 1'b0;
      state_d.early_marks = '0;
      state_d.expected_psn = packet_q.psn + more_psns_q + 1'b1;
      state_d.message = state.message + 24'(!leaves_message_open);
      state_d.write_remaining = !leaves_message_open ? '0 :
          (continues_q ? state.write_remaining : length_q) - 32'(packet_q.payload_bytes);
      state_d.write_key = key;
      state_d.write_address = address + address_t'(packet_q.payload_bytes);
      if (is_atomic_q && fetching_q) begin
        state_d.replay_index = state.replay_index + 1'b1;
        if (!state.replay_count[ReplayBits]) state_d.replay_count = state.replay_count + 1'b1;
      end
    end
  end

  // The first packet of a write claims the whole message, so a bad one writes nothing. An access of
  // no bytes needs no key.
  logic [31:0] claimed_bytes;

  assign claimed_bytes = is_atomic_q ? (is_32_q ? 32'd4 : 32'd8) :
      continues_q ? 32'(packet_q.payload_bytes) : length_q;
  assign claim_valid_o = held_q;
  assign claim_o = '{
          right: claimed_bytes == '0 ? '0 : is_read ? RightRemoteRead :
          is_atomic_q && !is_packed_q ? RightRemoteAtomic : RightRemoteWrite,
          domain: membership.domain,
          key: key,
          length: claimed_bytes,
          address: continues_q ? 64'(address) : swap64(packet_q.extension.address)
      };

  // ---- The decision is finished a cycle later, from these few facts.
  action_t action_q;
  psn_t expected_q;
  logic known_q, executes_q, was_expected_q, was_valid_q, reads_q, atomic_q, gap_reported_q;
  logic was_mark_q, was_early_q, was_tired_q, was_unreliable_q;

  assign out_ready = !valid_o || ready_i;

  always_ff @(posedge clk_i) begin
    if (out_ready) valid_o <= acts;
    if (acts) begin
      if (looks) begin
        has_twin_q <= peer.open && peer.ip == packet_q.source_ip && membership.twin;
        twin_reached_q <= !twin_ahead[23];
      end
      was_mark_q <= is_mark_q;
      was_early_q <= is_early;
      was_tired_q <= is_tired;
      was_unreliable_q <= is_unreliable_q;
      known_q <= is_known && !looks;
      executes_q <= executes;
      was_expected_q <= is_expected;
      was_valid_q <= is_valid;
      reads_q <= is_read;
      atomic_q <= is_atomic_q;
      gap_reported_q <= state.gap_reported;
      expected_q <= state.expected_psn;
      action_q <= '{
          kind: ActDrop,
          refusal: RefusalInvalid,
          duplicate: is_duplicate || is_unreliable_q,
          silent: more_q || is_unreliable_q,
          port: packet_q.port,
          channel: channel_t'(packet_q.qp),
          psn: packet_q.psn,
          message: state_d.message,
          read_opcode: ReadOnly,
          payload_bytes: packet_q.payload_bytes,
          payload_lane: packet_q.payload_lane,
          fetching: fetching_q,
          is_32: is_32_q,
          is_put: is_packed_q,
          atomic: is_vendor_q ? packet_q.opcode[2:0] : is_packed_q ? AtomicSwap :
          packet_q.opcode == FetchAdd ? AtomicAdd : AtomicCompareSwap,
          replay_index: state.replay_index,
          replay_count: state.replay_count,
          operand: is_packed_q ? packet_q.extension.expected : swap64(packet_q.extension.operand),
          expected: swap64(packet_q.extension.expected)
      };
    end
    if (rst_i) valid_o <= 1'b0;
  end

  always_comb begin
    action_o = action_q;
    if (!known_q) action_o.kind = ActDrop;
    else if (was_unreliable_q) action_o.kind = was_valid_q ? ActWrite : ActMute;
    else if (was_early_q) action_o.kind = was_tired_q ? ActMute : ActGap;
    else if (executes_q && was_mark_q) action_o.kind = ActAck;
    else if (executes_q) action_o.kind = reads_q ? ActRead : atomic_q ? ActAtomic : ActWrite;
    else if (was_expected_q) action_o.kind = ActRefuse;
    else if (!action_q.duplicate) action_o.kind = gap_reported_q ? ActMute : ActGap;
    else if (!was_valid_q) action_o.kind = ActMute;
    else if (reads_q) action_o.kind = ActRead;
    else action_o.kind = atomic_q && action_q.fetching ? ActReplay : ActAck;
    if (!was_expected_q && !action_q.duplicate) action_o.psn = expected_q;
  end

  always_comb begin
    events_o = '0;
    if (valid_o && ready_i && (!action_q.silent || was_unreliable_q)) begin
      events_o[CounterStrangers] = !known_q;
      events_o[CounterDuplicates] = known_q && action_q.duplicate && !was_unreliable_q;
      events_o[CounterOutOfSequence] = known_q && !was_expected_q && !action_q.duplicate;
      events_o[CounterInvalidRequests] = action_o.kind == ActRefuse;
      events_o[CounterForeignFrames] = known_q && was_unreliable_q && !was_valid_q;
      events_o[CounterEarlyMarks] = known_q && was_early_q;
    end
  end

  assign idle_o = !held_q && !valid_o;

  logic unused;
  assign unused = ^{record, settings_i, membership.open, ahead, twin_ahead};
endmodule
