// RoCEv2 over IPv4: opcodes, headers and the algebra of the ICRC.
package nic_wire_pkg;
  // A bench of one module uses only some of these.
  /* verilator lint_off UNUSEDPARAM */

  localparam logic [7:0] WriteFirst = 8'h06;
  localparam logic [7:0] WriteMiddle = 8'h07;
  localparam logic [7:0] WriteLast = 8'h08;
  localparam logic [7:0] WriteOnly = 8'h0a;
  localparam logic [7:0] ReadRequest = 8'h0c;
  localparam logic [7:0] ReadFirst = 8'h0d;
  localparam logic [7:0] ReadMiddle = 8'h0e;
  localparam logic [7:0] ReadLast = 8'h0f;
  localparam logic [7:0] ReadOnly = 8'h10;
  localparam logic [7:0] Acknowledge = 8'h11;
  localparam logic [7:0] AtomicAcknowledge = 8'h12;
  localparam logic [7:0] CompareSwap = 8'h13;
  localparam logic [7:0] FetchAdd = 8'h14;
  // With BECN set, a PSN of 0, and NotificationBytes of zeros.
  localparam logic [7:0] CongestionNotification = 8'h81;
  // Our own opcodes are these three bits, then: fetching, 32-bit, and the ABI's atomic operation.
  localparam logic [2:0] VendorAtomic = 3'b110;
  // An unreliable connection's WRITE_ONLY. Its PSN means nothing.
  localparam logic [7:0] UnreliableWrite = 8'h2a;
  // A RETH whose address is a PSN: the channel goes on once its twin expects that or a later one.
  localparam logic [7:0] OrderMark = 8'he0;
  // A RETH whose length counts aligned 8-byte writes, then a packed_writes_t.
  localparam logic [7:0] PackedWrite = 8'he1;
  localparam int unsigned PackedWrites = 4;

  localparam logic [7:0] SyndromeAck = 8'h1f;  // with no credit count
  // The low two bits follow: 0 for a sequence error, or else why the request was refused.
  localparam logic [5:0] SyndromeNak = 6'b011000;

  localparam int unsigned EthernetBytes = 14;
  localparam int unsigned IpBytes = 20;
  localparam int unsigned BaseBytes = 54;  // Ethernet, IP, UDP and BTH
  localparam int unsigned RethBytes = 16;
  localparam int unsigned AtomicEthBytes = 28;
  localparam int unsigned PackedBytes = 44;  // after the RETH
  localparam int unsigned AethBytes = 4;
  localparam int unsigned AtomicAckBytes = 12;  // AETH included
  localparam int unsigned NotificationBytes = 16;
  localparam int unsigned IcrcBytes = 4;

  localparam logic [15:0] EtherTypeIp = 16'h0800;
  localparam logic [15:0] EtherTypeControl = 16'h8808;  // of a pause frame
  localparam logic [7:0] IpVersionLength = 8'h45;
  localparam logic [1:0] EcnCapable = 2'b10, EcnMarked = 2'b11;  // in the traffic class
  localparam logic [15:0] IpDontFragment = 16'h4000;
  localparam logic [7:0] IpTimeToLive = 8'd64;
  localparam logic [7:0] IpProtocolUdp = 8'd17;
  localparam logic [15:0] RocePort = 16'd4791;
  localparam logic [7:0] BackwardCongestion = 8'h40;  // BECN
  localparam logic [15:0] DefaultPartition = 16'hffff;
  /* verilator lint_on UNUSEDPARAM */

  // These three list a header from its last byte to its first, so that they overlay a line. Each
  // field holds its bytes in wire order: read and write it through a swap function.
  typedef struct packed {
    logic [23:0] psn;
    logic        ack_request;
    logic [6:0]  reserved;
    logic [23:0] qp;
    logic [7:0]  congestion;
    logic [15:0] partition;
    logic [1:0]  solicited_migrated;
    logic [1:0]  pad;
    logic [3:0]  version;
    logic [7:0]  opcode;
    logic [15:0] udp_checksum;
    logic [15:0] udp_length;
    logic [15:0] destination_port;
    logic [15:0] source_port;
    logic [31:0] destination_ip;
    logic [31:0] source_ip;
    logic [15:0] ip_checksum;
    logic [7:0]  protocol;
    logic [7:0]  time_to_live;
    logic [15:0] fragment;
    logic [15:0] identification;
    logic [15:0] ip_length;
    logic [7:0]  traffic_class;
    logic [7:0]  version_length;
    logic [15:0] ether_type;
    logic [47:0] source_mac;
    logic [47:0] destination_mac;
  } base_header_t;

  // A RETH ends after the first four bytes of `operand`, which are its length.
  typedef struct packed {
    logic [63:0] expected;
    logic [63:0] operand;
    logic [31:0] key;
    logic [63:0] address;
  } request_header_t;

  // The first write goes to the RETH's address, and the others share its upper half. Unused
  // entries are zero.
  typedef struct packed {
    logic [63:0] data;
    logic [31:0] address;
  } further_write_t;

  typedef struct packed {
    further_write_t [PackedWrites-2:0] further;
    logic [63:0]                       data;
  } packed_writes_t;

  // `value` is an atomic's old value, or the start of a read's payload.
  typedef struct packed {
    logic [63:0] value;
    logic [23:0] message;
    logic [7:0]  syndrome;
  } response_header_t;

  function automatic logic [15:0] swap16(logic [15:0] value);
    return {value[7:0], value[15:8]};
  endfunction

  function automatic logic [23:0] swap24(logic [23:0] value);
    return {value[7:0], value[15:8], value[23:16]};
  endfunction

  function automatic logic [31:0] swap32(logic [31:0] value);
    return {swap16(value[15:0]), swap16(value[31:16])};
  endfunction

  function automatic logic [47:0] swap48(logic [47:0] value);
    return {swap24(value[23:0]), swap24(value[47:24])};
  endfunction

  function automatic logic [63:0] swap64(logic [63:0] value);
    return {swap32(value[31:0]), swap32(value[63:32])};
  endfunction

  // Ones' complement sums are folded once at the end.
  function automatic logic [15:0] fold_sum(logic [19:0] sum);
    logic [16:0] once = 17'(sum[15:0]) + 17'(sum[19:16]);
    return once[15:0] + 16'(once[16]);
  endfunction

  // CRC-32 is linear, so every step of it is a constant matrix. The functions below run only during
  // elaboration.
  localparam logic [31:0] CrcPolynomial = 32'hedb88320;

  function automatic logic [31:0] crc_after_zeros(logic [31:0] state, int bits);
    for (int i = 0; i < bits; i++) state = (state >> 1) ^ ({32{state[0]}} & CrcPolynomial);
    return state;
  endfunction

  // The bits of a line that feed one bit of the state.
  function automatic logic [511:0] crc_line_taps(logic [4:0] state_bit);
    logic [511:0] taps = '0;
    logic [31:0] column = 32'd1;
    for (int i = 511; i >= 0; i--) begin
      column  = crc_after_zeros(column, 1);
      taps[i] = column[state_bit];
    end
    return taps;
  endfunction

  // The bits of a state that feed one bit of the state as it was before some zero bits.
  function automatic logic [31:0] crc_undo_taps(logic [4:0] state_bit, int bits);
    logic [31:0] taps = 32'd1 << state_bit;
    for (int i = 0; i < bits; i++) taps = {^(taps & {CrcPolynomial[30:0], 1'b1}), taps[31:1]};
    return taps;
  endfunction

endpackage
