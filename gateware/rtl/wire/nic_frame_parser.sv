// Checks incoming frames and takes them apart, a beat in each cycle and with no stall. It marks the
// beats that hold payload, and with the last beat says whether the frame is a good request,
// response or notification. It trusts no length in a frame: at most an MTU of payload is ever
// marked.
module nic_frame_parser
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
#(
    parameter logic Port = 1'b0
) (
    input logic      clk_i,
    input logic      rst_i,
    input settings_t settings_i,

    input logic        valid_i,
    input frame_beat_t beat_i,
    input logic        withdrawn_i,  // a cycle after each beat of a frame: ignore it altogether

    output logic      valid_o,
    output logic      is_response_o,
    output logic      is_payload_o,
    output logic      is_marked_o,  // by a switch, and it carries data
    output logic      is_notification_o,
    output line_t     data_o,
    output logic      last_o,
    output logic      good_o,    // with `last_o`,
    output incoming_t packet_o,  // as is this

    output events_t events_o,
    output logic    idle_o
);
  // ---- Number the beats, and clear the lanes after the frame
  frame_beat_t beat_q;
  line_t data;
  logic [6:0] index_q, next_index_q;
  logic valid_q;

  assign data = beat_i.data & lanes_below(beat_i.bytes);

  always_ff @(posedge clk_i) begin
    valid_q <= valid_i && !rst_i;
    if (valid_i) begin
      beat_q <= beat_i;
      beat_q.data <= data;
      index_q <= next_index_q;
      // The count stops beyond the longest frame.
      next_index_q <= beat_i.last ? '0 : next_index_q + 7'(next_index_q != '1);
    end
    if (rst_i) next_index_q <= '0;
  end

  logic [31:0] crc;

  nic_icrc u_icrc (
      .clk_i,
      .valid_i(valid_q),
      .first_i(index_q == '0),
      .data_i (beat_q.data),
      .state_o(crc)
  );

  // ---- Gather the headers meanwhile
  typedef struct packed {
    logic       is_rc;
    logic       is_response;
    logic       is_known;
    logic       has_payload;
    logic [5:0] extension_bytes;
  } shape_t;

  logic uses_ecn;
  assign uses_ecn = HasCongestion && |(settings_i.network & NetworkEcn);

  function automatic shape_t shape_of(logic [7:0] opcode);
    if (uses_ecn && opcode == CongestionNotification) return {4'b1010, 6'(NotificationBytes)};
    if (HasOrdering && opcode == UnreliableWrite) return {4'b1011, 6'(RethBytes)};
    if (HasOrdering && opcode == OrderMark) return {4'b1010, 6'(RethBytes)};
    if (HasPacking && opcode == PackedWrite) return {4'b1010, 6'(RethBytes + PackedBytes)};
    unique case (opcode) inside
      WriteFirst, WriteOnly:                 return {4'b1011, 6'(RethBytes)};
      WriteMiddle, WriteLast:                return {4'b1011, 6'd0};
      ReadRequest:                           return {4'b1010, 6'(RethBytes)};
      CompareSwap, FetchAdd, [8'hc0 : 8'hdf]: return {4'b1010, 6'(AtomicEthBytes)};
      ReadOnly:                              return {4'b1111, 6'(AethBytes)};
      Acknowledge:                           return {4'b1110, 6'(AethBytes)};
      AtomicAcknowledge:                     return {4'b1110, 6'(AtomicAckBytes)};
      // This card's reads fit in one packet.
      ReadFirst, ReadMiddle, ReadLast:       return '0;
      // Any other request on a reliable connection must be refused, and not just dropped.
      default:                               return {opcode[7:5] == 3'b000, 3'b000, 6'd0};
    endcase
  endfunction

  localparam int unsigned InFirstBeat = 8 * (64 - BaseBytes);  // bits of the extension

  base_header_t arriving, base_q;
  logic [8*(RethBytes+PackedBytes)-1:0] extension_q;
  shape_t shape_q;
  logic [15:0] content_q;  // bytes of the frame before the pad
  logic [16:0] frame_bytes_q;
  logic [18:0] ip_sums_q[2];

  // A frame that ends inside its headers fails the checks of length, whatever lies beyond.
  assign arriving = base_header_t'(beat_i.data);

  function automatic logic [18:0] sum_of_five(logic [79:0] words);
    return 19'(words[15:0]) + 19'(words[31:16]) + 19'(words[47:32]) + 19'(words[63:48]) +
        19'(words[79:64]);
  endfunction

  always_ff @(posedge clk_i) begin
    if (valid_i && next_index_q == 7'd0) begin
      base_q <= arriving;
      extension_q <= $bits(extension_q)'(data[511-:InFirstBeat]);
      shape_q <= shape_of(arriving.opcode);
      content_q <= swap16(arriving.ip_length) + 16'(EthernetBytes - IcrcBytes) - 16'(arriving.pad);
      frame_bytes_q <= 17'(swap16(arriving.ip_length)) + 17'(EthernetBytes);
      // A ones' complement sum is the same in either byte order.
      ip_sums_q[0] <= sum_of_five(beat_i.data[8*EthernetBytes+:80]);
      ip_sums_q[1] <= sum_of_five(beat_i.data[8*EthernetBytes+80+:80]);
    end
    if (valid_i && next_index_q == 7'd1) begin
      extension_q[$bits(extension_q)-1:InFirstBeat] <= data[$bits(extension_q)-InFirstBeat-1:0];
    end
  end

  // ---- Judge them
  // What the state is after a good ICRC and the zeros that fill its line, by the line's length.
  logic [31:0] residues[64];
  for (genvar bytes = 1; bytes <= 64; bytes++) begin : gen_residue
    localparam logic [31:0] Residue = crc_after_zeros(32'hdebb20e3, 8 * (64 - bytes));
    assign residues[bytes%64] = Residue;
  end

  logic [6:0] payload_start;
  logic [16:0] payload_bytes;  // negative if the frame is too short for its headers
  logic [19:0] ip_sum_q;
  logic [31:0] residue_q;
  logic fits, ours_q, lengths_agree_q, fits_q, in_payload_q, marked_bad_q, is_pause_q;

  assign payload_start = 7'(BaseBytes) + 7'(shape_q.extension_bytes);
  assign payload_bytes = 17'(content_q) - 17'(payload_start);
  assign fits = !shape_q.is_known ? payload_bytes <= 17'(settings_i.mtu) + 17'(AtomicEthBytes) :
      shape_q.has_payload ? payload_bytes <= 17'(settings_i.mtu) : payload_bytes == '0;

  always_ff @(posedge clk_i) begin
    valid_o <= valid_q && !withdrawn_i && !rst_i;
    if (valid_q) begin
      data_o <= beat_q.data;
      last_o <= beat_q.last;
      marked_bad_q <= beat_q.bad;
      is_response_o <= shape_q.is_response;
      is_notification_o <= HasCongestion && base_q.opcode == CongestionNotification;
      is_marked_o <= uses_ecn && base_q.traffic_class[1:0] == EcnMarked && !(base_q.opcode inside
          {ReadRequest, Acknowledge, AtomicAcknowledge, CongestionNotification});
      is_pause_q <= swap16(base_q.ether_type) == EtherTypeControl;
      in_payload_q <= shape_q.has_payload && payload_bytes != '0 &&
          index_q >= 7'(payload_start[6]) && 16'({index_q, 6'd0}) < content_q;
      fits_q <= fits;
      ours_q <= swap48(base_q.destination_mac) == settings_i.mac &&
          swap16(base_q.ether_type) == EtherTypeIp && base_q.version_length == IpVersionLength &&
          (swap16(base_q.fragment) & ~IpDontFragment) == '0 && base_q.protocol == IpProtocolUdp &&
          swap32(base_q.destination_ip) == settings_i.ip &&
          swap16(base_q.destination_port) == RocePort && base_q.version == '0 &&
          base_q.partition == DefaultPartition && shape_q.is_rc;
      lengths_agree_q <= frame_bytes_q == 17'({index_q, 6'd0}) + 17'(beat_q.bytes) &&
          frame_bytes_q == 17'(swap16(base_q.udp_length)) + 17'(EthernetBytes + IpBytes) &&
          frame_bytes_q[1:0] == 2'(BaseBytes);
      ip_sum_q <= 20'(ip_sums_q[0]) + 20'(ip_sums_q[1]);
      residue_q <= residues[beat_q.bytes[5:0]];
      packet_o <= '{
          port: Port,
          payload_bytes: shape_q.has_payload ? length_t'(payload_bytes) : '0,
          payload_lane: payload_start[5:0],
          opcode: base_q.opcode,
          qp: swap24(base_q.qp),
          psn: swap24(base_q.psn),
          source_ip: swap32(base_q.source_ip),
          rest: HasPacking ? extension_q[$bits(request_header_t)+:256] : '0,
          extension: request_header_t'(extension_q)
      };
    end
  end

  logic well_formed, intact, ends;

  // The folded sum is all ones exactly when the carries fill the gap to it.
  assign well_formed = lengths_agree_q && fits_q && ip_sum_q[15:0] == ~16'(ip_sum_q[19:16]);
  assign intact = crc == residue_q && !marked_bad_q;
  assign is_payload_o = in_payload_q && ours_q && fits_q;
  assign good_o = ours_q && well_formed && intact;
  assign ends = valid_o && last_o;

  always_comb begin
    events_o = '0;
    events_o[CounterFramesReceived] = ends;
    events_o[CounterForeignFrames] = ends && !ours_q && !is_pause_q;
    events_o[CounterMalformedFrames] = ends && ours_q && !well_formed;
    events_o[CounterCongestionMarks] = ends && good_o && is_marked_o;
    events_o[CounterIcrcErrors] = ends && ours_q && well_formed && !intact;
  end

  assign idle_o = !valid_q && !valid_o;

  logic unused;
  assign unused = ^{base_q, settings_i};
endmodule
