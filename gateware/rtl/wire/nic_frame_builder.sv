// Builds frames for two sources in turn, the requester and the responder. Each gives packets, and
// beside them the lines of their payloads as these lie in memory. A packet waits until its first
// line is there, so that one source's slow read does not hold up the other. A payload that could
// not be read leaves as zeros in a bad frame, and its source is told. Notifications of congestion
// take a turn of their own.
module nic_frame_builder
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
(
    input logic      clk_i,
    input logic      rst_i,
    input setup_t    setup_i,
    input settings_t settings_i,

    input  logic       [1:0] valid_i,
    output logic       [1:0] ready_o,
    input  outgoing_t        packet_i    [2],
    input  logic       [1:0] line_valid_i,
    output logic       [1:0] line_ready_o,
    input  read_line_t       line_i      [2],

    input  logic          notification_valid_i,
    output logic          notification_ready_o,
    input  notification_t notification_i,

    output logic             valid_o,
    input  logic             ready_i,
    output unsealed_t        unsealed_o,
    output logic      [31:0] crc_o,       // nic_icrc's, up to the end of that beat's line

    // High for a cycle after a bad or discarded frame that has a PSN.
    output logic    [1:0] spoilt_valid_o,
    output spoilt_t       spoilt_o,

    output route_t inspected_o,
    output logic   idle_o
);
  // ---- Choose a packet, start on its payload, and look up its route
  logic [1:0] has_payload, planned_q, loaded, eligible, offered, source;
  logic source_q, from_q, chosen_valid, chosen_ready, choose, packet_valid_q, header_ready;
  logic next_source, shifts, shifting, shifter_ready;
  logic shifted_valid, shifted_ready, shifter_idle, unused_shift_ready;
  outgoing_t notification, chosen, packet_q;
  read_line_t shifted;
  shift_t shifts_q[2];

  // A packet's shift is worked out while its first line is on its way. Only one source with a
  // payload is eligible at a time, so that the shifter's command does not wait for the arbiter.
  assign loaded = planned_q & line_valid_i;
  assign next_source = loaded[1] && !(loaded[0] && source_q);

  for (genvar i = 0; i < 2; i++) begin : gen_source
    assign has_payload[i] = packet_i[i].payload_bytes != '0;
    assign eligible[i] = (valid_i[i] && !has_payload[i]) ||
        (loaded[i] && next_source == 1'(i) && !shifting);
    assign line_ready_o[i] = shifter_ready && source_q == 1'(i);

    always_ff @(posedge clk_i) begin
      planned_q[i] <= valid_i[i] && has_payload[i] && !ready_o[i] && !rst_i;
      shifts_q[i] <= '{
          from: packet_i[i].payload_lane,
          to: lane_t'(BaseBytes) + lane_t'(packet_i[i].extension_bytes),
          length: packet_i[i].payload_bytes
      };
    end
  end

  nic_arbiter #(
      .Inputs(3)
  ) u_sources (
      .clk_i,
      .rst_i,
      .valid_i ({notification_valid_i, eligible}),
      .ready_o ({notification_ready_o, offered}),
      .valid_o (chosen_valid),
      .ready_i (chosen_ready),
      .choice_o(source),
      .last_i  (1'b1)
  );

  assign ready_o = offered & eligible;
  assign notification = '{
          via: notification_i.port ? ViaSecond : ViaFirst,
          channel: notification_i.channel,
          opcode: CongestionNotification,
          extension_bytes: 7'(NotificationBytes),
          default: '0
      };
  assign chosen = HasCongestion && source[1] ? notification : packet_i[source[0]];
  assign chosen_ready = !setup_i.busy && (!packet_valid_q || header_ready);
  assign choose = chosen_valid && chosen_ready;
  assign shifts = |(ready_o & planned_q);

  nic_shifter u_shifter (
      .clk_i,
      .rst_i,
      .shift_valid_i(shifts),
      .shift_ready_o(unused_shift_ready),
      .shift_i(shifts_q[next_source]),
      .taking_o(shifting),
      .valid_i(line_valid_i[source_q]),
      .ready_o(shifter_ready),
      .line_i(line_i[source_q]),
      .valid_o(shifted_valid),
      .ready_i(shifted_ready),
      .line_o(shifted),
      .idle_o(shifter_idle)
  );

  channel_config_t record;
  route_t new_route, route;

  assign record = setup_i.record;
  assign new_route = '{
          loopback: |(record.flags & ChannelLoopback),
          qp: record.peer_qp[23:0],
          ip: record.peer_ip,
          mac: record.peer_mac[47:0]
      };
  assign inspected_o = route;

  nic_setup_table #(
      .T(route_t),
      .Depth(Channels)
  ) u_routes (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandOpenChannel)),
      .set_entry_i(new_route),
      .load_i(choose),
      .index_i(chosen.channel),
      .entry_o(route)
  );

  localparam logic [19:0] FixedSum = 20'({IpVersionLength, 8'h00}) + 20'(IpDontFragment) +
      20'({IpTimeToLive, IpProtocolUdp});
  logic [19:0] own_sum_q;
  logic [1:0] ecn, ecn_q;
  length_t carried_q;  // bytes after the BTH, before the pad

  assign ecn = HasCongestion && |(settings_i.network & NetworkEcn) ? EcnCapable : '0;

  always_ff @(posedge clk_i) begin
    ecn_q <= ecn;
    own_sum_q <= FixedSum + 20'(ecn) + 20'(settings_i.ip[31:16]) + 20'(settings_i.ip[15:0]);
    if (chosen_ready) packet_valid_q <= chosen_valid;
    if (choose) begin
      packet_q  <= chosen;
      carried_q <= length_t'(chosen.extension_bytes) + chosen.payload_bytes;
      from_q <= source[0];
    end
    if (shifts) source_q <= next_source;
    if (rst_i) {packet_valid_q, source_q} <= '0;
  end

  // ---- Make its headers, and find where its parts end
  base_header_t base, base_q;
  line_t extension_q;
  logic [19:0] ip_sum_q;
  length_t padded, last_content_q, icrc_start_q, last_byte_q;
  logic [15:0] ip_length;
  logic [6:0] beat_q;
  logic header_valid_q, has_payload_q, load_header, emit, last_beat_q;
  exit_e exit_q;
  spoilt_t identity_q;
  logic owner_q;

  assign padded = (carried_q + 13'd3) & ~13'd3;
  assign ip_length = 16'(padded) + 16'(BaseBytes - EthernetBytes + IcrcBytes);
  assign header_ready = !header_valid_q || (emit && last_beat_q);
  assign load_header = packet_valid_q && !setup_i.busy && header_ready;

  always_comb begin
    base = '0;
    base.destination_mac = swap48(route.mac);
    base.source_mac = swap48(settings_i.mac);
    base.ether_type = swap16(EtherTypeIp);
    base.version_length = IpVersionLength;
    base.traffic_class = 8'(ecn_q);
    base.ip_length = swap16(ip_length);
    base.fragment = swap16(IpDontFragment);
    base.time_to_live = IpTimeToLive;
    base.protocol = IpProtocolUdp;
    base.source_ip = swap32(settings_i.ip);
    base.destination_ip = swap32(route.ip);
    // Switches hash this port, so a channel keeps to one path and channels spread out.
    base.source_port = swap16({2'b11, 14'(packet_q.channel)});
    base.destination_port = swap16(RocePort);
    base.udp_length = swap16(16'(padded) + 16'(BaseBytes - EthernetBytes - IpBytes + IcrcBytes));
    base.opcode = packet_q.opcode;
    base.pad = -carried_q[1:0];
    base.partition = DefaultPartition;
    base.qp = swap24(route.qp);
    base.congestion = packet_q.opcode == CongestionNotification ? BackwardCongestion : '0;
    base.ack_request = !(packet_q.opcode inside
        {[ReadFirst : AtomicAcknowledge], UnreliableWrite, CongestionNotification});
    base.psn = swap24(packet_q.psn);
  end

  // ---- Emit its beats. The headers and any inline data fit in the first two. The CRC takes five
  // levels of logic, so whatever chooses a beat's content is in registers.
  logic [1023:0] head;
  line_t content;
  logic is_first_q, is_second_q, takes_line_q, is_bad, bad_q;
  logic [6:0] next_beat;
  lanes_t content_lanes_q;

  // The ICRC does not cover the checksum, which comes late.
  function automatic line_t with_checksum(line_t first, logic [19:0] sum);
    base_header_t checksum = '{ip_checksum: swap16(~fold_sum(sum)), default: '0};
    return first | line_t'(checksum);
  endfunction

  assign head = 1024'({extension_q, base_q});
  assign next_beat = beat_q + 1'b1;
  assign emit = header_valid_q && (!valid_o || ready_i) && (!takes_line_q || shifted_valid);
  assign is_bad = bad_q || (takes_line_q && shifted.error);
  assign shifted_ready = emit && takes_line_q;

  always_comb begin
    content = 'x;
    if (header_valid_q) begin
      content = ones_in(content_lanes_q) & ((takes_line_q ? shifted.data : '0) |
          (is_first_q ? head[511:0] : '0) | (is_second_q ? head[1023:512] : '0));
    end
  end

  nic_icrc u_icrc (
      .clk_i,
      .valid_i(emit),
      .first_i(is_first_q),
      .data_i (content),
      .state_o(crc_o)
  );

  always_ff @(posedge clk_i) begin
    if (ready_i) valid_o <= 1'b0;
    spoilt_valid_o <= '0;
    if (emit && last_beat_q) begin
      spoilt_valid_o[owner_q] <= (is_bad || exit_q == ToNowhere) &&
          base_q.opcode != UnreliableWrite;
      spoilt_o <= identity_q;
    end
    if (emit) begin
      valid_o <= 1'b1;
      unsealed_o.exit <= exit_q;
      unsealed_o.has_icrc <= beat_q == icrc_start_q[12:6];
      unsealed_o.icrc_word <= icrc_start_q[5:2];
      unsealed_o.beat.last <= last_beat_q;
      unsealed_o.beat.bad <= is_bad;
      unsealed_o.beat.bytes <= last_beat_q ? 7'(last_byte_q[5:0]) + 1'b1 : 7'd64;
      unsealed_o.beat.data <= is_first_q ? with_checksum(content, ip_sum_q) : content;
      bad_q <= is_bad;
      beat_q <= next_beat;
      {is_first_q, is_second_q} <= {1'b0, is_first_q};
      last_beat_q <= next_beat == last_byte_q[12:6];
      takes_line_q <= has_payload_q && next_beat <= last_content_q[12:6];
      content_lanes_q <= next_beat < last_content_q[12:6] ? '1 :
          next_beat == last_content_q[12:6] ? first_lanes(7'(last_content_q[5:0]) + 1'b1) : '0;
      header_valid_q <= !last_beat_q;
    end
    if (load_header) begin
      header_valid_q <= 1'b1;
      beat_q <= '0;
      {is_first_q, is_second_q} <= 2'b10;
      last_beat_q <= padded <= length_t'(64 - BaseBytes - IcrcBytes);
      takes_line_q <= packet_q.payload_bytes != '0 && packet_q.extension_bytes < 7'(64 - BaseBytes);
      content_lanes_q <= carried_q < length_t'(64 - BaseBytes) ?
          ~(~first_lanes(7'(carried_q[3:0])) << BaseBytes) : '1;
      bad_q <= 1'b0;
      base_q <= base;
      owner_q <= from_q;
      identity_q <= {packet_q.via == ViaSecond, packet_q.channel, packet_q.psn};
      extension_q <= packet_q.extension;
      ip_sum_q <= own_sum_q + 20'(route.ip[31:16]) + 20'(route.ip[15:0]) + 20'(ip_length);
      exit_q <= packet_q.discard ? ToNowhere : route.loopback ? ToLoopback :
          HasTwoPorts && packet_q.via == ViaSecond ? ToSecondPort : ToWire;
      has_payload_q <= packet_q.payload_bytes != '0;
      last_content_q <= carried_q + length_t'(BaseBytes - 1);
      icrc_start_q <= padded + length_t'(BaseBytes);
      last_byte_q <= padded + length_t'(BaseBytes + IcrcBytes - 1);
    end
    if (rst_i) begin
      header_valid_q <= 1'b0;
      valid_o <= 1'b0;
    end
  end

  assign idle_o = !packet_valid_q && !header_valid_q && !valid_o && shifter_idle;

  logic unused;
  assign unused = ^{record, settings_i, icrc_start_q[1:0], packet_q.payload_lane};
endmodule
