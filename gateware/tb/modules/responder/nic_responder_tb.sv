// The whole responder against a model that does one request at a time. Requests collide on a few
// addresses and come twice, so an atomic that ran again or a read that passed a write would show in
// memory or in a reply.
module nic_responder_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
  import tb_pkg::*;
  import tb_memory_pkg::*;
  import tb_peer_pkg::*;
(
    input logic clk_i
);
  logic rst_i, in_valid_i, in_ready_o, in_line_valid_i, in_line_ready_o, out_valid_o, out_ready_i;
  logic out_line_valid_o, out_line_ready_i, completion_valid_i, dma_valid_o, dma_ready_i, idle_o;
  logic [3:0] request_valid_o, request_ready_i;
  logic spoilt_valid_i = 1'b0;
  spoilt_t spoilt_i = '0;
  setup_t setup_i;
  settings_t settings_i, settings;
  incoming_t in_i;
  line_t in_line_i;
  outgoing_t out_o;
  nic_network_pkg::booking_t booking_o;
  read_line_t out_line_o;
  read_request_t request_o[4];
  dma_completion_t completion_i;
  dma_request_t dma_o;
  psn_t inspected_o;
  events_t events_o;

  nic_responder u_dut (.*);
  // Pages lie at random in every memory.
  localparam events_t Unchecked = events_t'(1) << CounterPathChanges;
  tb_run #(.Rounds(24), .LeastSeen(2000), .Unchecked(Unchecked)) u_run (clk_i, rst_i, idle_o,
      events_o);
  tb_host u_host (clk_i, setup_i);
  tb_source #(incoming_t) u_in (clk_i, in_valid_i, in_ready_o, in_i);
  tb_source #(line_t) u_payloads (clk_i, in_line_valid_i, in_line_ready_o, in_line_i);
  tb_reads #(4) u_bus (
      clk_i, request_valid_o, request_ready_i, request_o, completion_valid_i, completion_i
  );
  tb_writes u_writes (clk_i, dma_valid_o, dma_ready_i, dma_o);
  tb_reply_sink u_out (clk_i, out_valid_o, out_ready_i, out_o, u_bus.bytes_flushed);
  tb_sink #(read_line_t) u_lines (clk_i, out_line_valid_o, out_line_ready_i, out_line_o);

  int booked = 0;

  always @(posedge clk_i) begin
    if (!resetting) booked += int'(booking_o.lines) << booking_o.via;
    if (!resetting && out_valid_o && out_ready_i) begin
      booked -= int'(out_o.payload_bytes) / 64 << out_o.via;
    end
    check(booked == 0 || !settled, "it books each response for its port");
  end

  // A read may see a later write, so its lines are judged once the round's requests are all known.
  typedef struct packed {
    int     stored_before;
    place_t place;
    line_t  lanes;
    line_t  data;
  } sighting_t;

  sighting_t sightings[$];
  int stored_until[bus_address_t];  // by line
  refused_t refusals[Channels];

  function automatic void refuse(action_t action, refusal_e refusal);
    if (refusals[action.channel] == '0) refusals[action.channel] = {refusal, action.psn};
  endfunction

  function automatic void store_byte(bus_address_t address, logic [7:0] value);
    store(address, value);
    stored_until[address/64] = bytes_stored;
  endfunction

  function automatic void serve_read(action_t action, claim_t claim);
    int mtu = int'(settings.mtu), packets = claim.length == 0 ? 1 : (claim.length + mtu - 1) / mtu;
    for (int i = 0; i < packets; i++) begin
      reply_t reply = ack_for(action);
      logic [63:0] address = claim.address + 64'(i * mtu);
      int length = i < packets - 1 ? mtu : claim.length - i * mtu, lane = int'(address[5:0]);
      reply.discard = refusals[action.channel] != '0;
      reply.opcode = packets == 1 ? ReadOnly : i == 0 ? ReadFirst : i < packets - 1 ? ReadMiddle :
          ReadLast;
      reply.psn += psn_t'(i);
      {reply.payload_bytes, reply.payload_lane} = {length_t'(length), lane_t'(lane)};
      u_out.want(reply, bytes_stored);
      count(CounterReadsServed, !reply.discard);
      for (int line = 0; line < lines_in(lane, length); line++) begin
        place_t place = translate(mapping_for(claim.key), address + 64 * 64'(line));
        place.fault |= is_unreadable(place.address);
        sightings.push_back({bytes_stored, place, lanes_in(lane, length, line),
                             stored_line(place.address)});
      end
    end
  endfunction

  function automatic void serve_write(action_t action, claim_t claim, bytes_t payload);
    place_t place;
    for (int i = 0; i < payload.size() && refusals[action.channel] == '0; i++) begin
      logic [63:0] address = claim.address + 64'(i);
      if (i == 0 || address[11:0] == '0) place = translate(mapping_for(claim.key), address);
      if (place.fault) refuse(action, RefusalOperation);
      else store_byte({place.address[63:12], address[11:0]}, payload[i]);
    end
    count(CounterWritesServed, refusals[action.channel] == '0);
  endfunction

  function automatic logic [63:0] word_at(place_t place, int length);
    logic [63:0] word = '0;
    for (int i = 0; i < length && i < 8; i++) word[8*i+:8] = stored_byte(place.address + 64'(i));
    return word;
  endfunction

  function automatic void serve_atomic(action_t action, place_t place, logic [63:0] old);
    logic stores, reads = action.fetching || action.atomic != AtomicSwap;
    logic [63:0] result = atomic_result(action, old, stores);
    if (place.fault || (reads && is_unreadable(place.address))) begin
      refuse(action, RefusalOperation);
    end else begin
      for (int i = 0; stores && i < (action.is_32 ? 4 : 8); i++) begin
        store_byte(place.address + 64'(i), result[8*i+:8]);
      end
      if (action.fetching) save_result(action.channel, action.psn, old);
      count(CounterAtomicsServed);
    end
  endfunction

  function automatic void add_request();
    incoming_t packet = pick_request(int'(settings.mtu));
    claim_t claim;
    action_t action = order(packet, int'(settings.mtu), claim);
    bytes_t payload = random_bytes(int'(packet.payload_bytes));
    place_t place = translate(mapping_for(claim.key), claim.address);
    logic [63:0] old = word_at(place, claim.length);
    reply_t reply = ack_for(action);
    logic replies = action.kind != ActMute;
    refused_t refused;

    if (action.kind == ActAtomic && one_in(2)) begin
      action.expected = old;
      packet.extension.expected = reversed(old);
    end
    u_in.put(packet);
    for (int i = 0; i < lines_in(int'(packet.payload_lane), payload.size()); i++) begin
      u_payloads.put(line_of(payload, int'(packet.payload_lane), i));
    end

    if (!permits(claim)) begin
      count(CounterAccessErrors);
      action.kind = ActMute;
      replies = 1'b0;
      if (!action.duplicate) refuse(action, RefusalAccess);
    end
    if (action.kind == ActRefuse) refuse(action, RefusalInvalid);
    if (action.kind == ActRead) serve_read(action, claim);
    if (refusals[action.channel] == '0) begin
      if (action.kind == ActWrite) serve_write(action, claim, payload);
      if (action.kind == ActAtomic) serve_atomic(action, place, old);
      if (action.kind == ActGap) reply.syndrome = 8'h60;
      if (action.kind == ActReplay) begin
        replies = find_result(action.channel, action.psn, old);
        count(CounterAtomicReplays, replies);
      end
    end
    refused = refusals[action.channel];
    if (refused != '0) begin
      {replies, reply.syndrome, reply.psn} = {1'b1, 8'h60 + 8'(refused.refusal), refused.psn};
    end else if (action.kind inside {ActAtomic, ActReplay} && action.fetching) begin
      {reply.opcode, reply.value} = {AtomicAcknowledge, old};
    end
    if (replies && !(action.kind inside {ActDrop, ActRead})) u_out.want(reply, bytes_stored);
  endfunction

  function automatic void want_lines();
    for (int i = 0; i < sightings.size(); i++) begin
      sighting_t sighting = sightings[i];
      bus_address_t line = sighting.place.address / 64;
      if (sighting.place.fault) sighting.lanes = '0;
      if (stored_until.exists(line) != 0) begin
        if (stored_until[line] > sighting.stored_before) sighting.lanes = '0;
      end
      u_lines.want({sighting.place.fault, sighting.data}, {1'b1, sighting.lanes});
    end
    sightings.delete();
  endfunction

  always @(posedge clk_i) begin
    if (begins && round % 3 != 1) begin
      // A lone request shows any cycle in which idle_o overlooks it.
      add_request();
      want_lines();
    end else if (begins) begin
      settings = pick_settings();
      settings_i <= settings;
      has_faults = round % 4 == 0;
      generation++;
      u_host.forget_pages();
      for (int i = 0; i < UsedRegions; i++) u_host.issue(CommandSetRegion, i, pick_region(i));
      for (int i = 0; i < UsedChannels; i++) begin
        u_host.issue(CommandOpenChannel, i, connect(i));
        refusals[i] = '0;
        result_counts[i] = 0;
      end
      u_host.issue(CommandCloseChannel, ClosedChannel, connections[ClosedChannel].record);
      repeat (250) add_request();
      want_lines();
    end
  end
endmodule
