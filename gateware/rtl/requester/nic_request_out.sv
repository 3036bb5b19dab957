// Queues numbered requests for the wire, and reads the payloads of puts ahead of them. The queue
// takes enough small puts to hide a read of memory, but few large ones, since a small request waits
// behind whatever is in it. A source is checked again at each sending: its region may have gone
// meanwhile.
module nic_request_out
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
  import nic_requester_pkg::*;
#(
    parameter int unsigned Depth = 32,
    parameter int unsigned PayloadBytes = 32 * 1024  // a power of two, and at least 8 KiB
) (
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    input  logic      valid_i,
    output logic      ready_o,
    input  numbered_t numbered_i,
    input  via_e      via_i,
    output booking_t  booking_o,

    // 0: payloads; 1: page tables
    output logic            [1:0] request_valid_o,
    input  logic            [1:0] request_ready_i,
    output read_request_t         request_o         [2],
    input  logic                  completion_valid_i,
    input  dma_completion_t       completion_i,

    output logic       valid_o,
    input  logic       ready_i,        // for a payload, only once its first line is there
    output outgoing_t  packet_o,
    output logic       line_valid_o,
    input  logic       line_ready_i,
    output read_line_t line_o,

    output logic idle_o
);
  function automatic logic reads_source(logic [7:0] opcode, logic uses_memory);
    return uses_memory && opcode != ReadRequest;
  endfunction

  function automatic outgoing_t packet_of(numbered_t numbered, via_e via);
    request_t request = numbered.request;
    operands_t operands = operands_t'(request.body);
    outgoing_t packet = '0;
    logic unused_fields = ^request;
    packet.via = via;
    packet.channel = numbered.channel;
    packet.opcode = request.opcode;
    packet.psn = numbered.psn;
    packet.payload_lane = request.body[5:0];
    packet.extension[95:0] = {swap32(request.key), swap64(request.address)};
    packet.extension[511:96] = {request.body, swap32(32'(request.length))};
    packet.extension_bytes = 7'(RethBytes);
    if (reads_source(request.opcode, request.uses_memory)) begin
      packet.extension[511:128] = '0;
      packet.payload_bytes = request.length;
    end else if (request.opcode inside {WriteOnly, UnreliableWrite}) begin
      packet.extension_bytes += 7'(request.length);
    end else if (request.opcode == PackedWrite) begin
      packet.extension[127:96] = swap32(32'(request.effect.completes));
      packet.extension_bytes   = 7'(RethBytes + PackedBytes);
    end else if (request.opcode == OrderMark) begin
      packet.extension[127:64] = '0;
    end else if (request.opcode != ReadRequest) begin
      packet.extension[223:96] = {swap64(operands.expected), swap64(operands.operand)};
      packet.extension_bytes   = 7'(AtomicEthBytes);
    end
    return packet;
  endfunction

  outgoing_t packet;
  transfer_t transfer;
  claim_t new_claim, claim;
  logic claim_valid, claim_ready, unused_claims_ready;

  assign packet = packet_of(numbered_i, via_i);
  assign booking_o = '{via: via_i, lines: valid_i && ready_o ? packet.payload_bytes[12:6] : '0};
  assign transfer = transfer_t'(numbered_i.request.body);
  assign new_claim = '{
          right: RightLocalRead,
          domain: numbered_i.request.domain,
          key: transfer.key,
          length: 32'(numbered_i.request.length),
          address: transfer.address
      };

  logic [$clog2(PayloadBytes):8] queued_q, entering, leaving;
  logic packets_ready;

  assign ready_o  = packets_ready && !queued_q[$clog2(PayloadBytes)];
  assign entering = $bits(entering)'(packet.payload_bytes[12:8]);
  assign leaving  = $bits(leaving)'(packet_o.payload_bytes[12:8]);

  // Changes count a cycle late, which keeps the sums away from the handshakes.
  logic [$clog2(PayloadBytes):8] entered_q, left_q;

  always_ff @(posedge clk_i) begin
    entered_q <= valid_i && ready_o ? entering : '0;
    left_q <= valid_o && ready_i ? leaving : '0;
    queued_q <= queued_q + entered_q - left_q;
    if (rst_i) {entered_q, left_q, queued_q} <= '0;
  end

  nic_fifo #(
      .T(outgoing_t),
      .Depth(Depth)
  ) u_packets (
      .clk_i,
      .rst_i,
      .valid_i(valid_i && ready_o),
      .ready_o(packets_ready),
      .item_i(packet),
      .valid_o,
      .ready_i,
      .item_o(packet_o)
  );

  // As deep as the packets' queue, which a packet leaves only after its claim has left this one.
  nic_fifo #(
      .T(claim_t),
      .Depth(Depth)
  ) u_claims (
      .clk_i,
      .rst_i,
      .valid_i(valid_i && ready_o &&
               reads_source(numbered_i.request.opcode, numbered_i.request.uses_memory)),
      .ready_o(unused_claims_ready),
      .item_i(new_claim),
      .valid_o(claim_valid),
      .ready_i(claim_ready),
      .item_o(claim)
  );

  logic checked_valid, checked_ready, allowed, check_idle;
  access_t access;

  assign access.skip = !allowed;

  nic_region_check #(
      .T(length_t)
  ) u_check (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i(claim_valid),
      .ready_o(claim_ready),
      .claim_i(claim),
      .item_i(length_t'(claim.length)),
      .valid_o(checked_valid),
      .ready_i(checked_ready),
      .allowed_o(allowed),
      .address_o(access.address),
      .mapping_o(access.mapping),
      .item_o(access.length),
      .idle_o(check_idle)
  );

  logic piece_valid, piece_ready, refused, translator_idle, reader_idle;
  piece_t piece;

  nic_translator #(
      .T(logic),
      .Client(ClientPutPages),
      .Misses(4)
  ) u_translator (
      .clk_i,
      .rst_i,
      .setup_i,
      .valid_i(checked_valid),
      .ready_o(checked_ready),
      .access_i(access),
      .item_i(!allowed),
      .request_valid_o(request_valid_o[1]),
      .request_ready_i(request_ready_i[1]),
      .request_o(request_o[1]),
      .completion_valid_i,
      .completion_i,
      .valid_o(piece_valid),
      .ready_i(piece_ready),
      .piece_o(piece),
      .item_o(refused),
      .idle_o(translator_idle)
  );

  nic_dma_reader #(
      .Client(ClientPutData),
      .Tags(32),
      .LinesPerTag(8)
  ) u_reader (
      .clk_i,
      .rst_i,
      .valid_i(piece_valid),
      .ready_o(piece_ready),
      .read_i({piece.fault || refused, 14'(piece.length), piece.address}),
      .request_valid_o(request_valid_o[0]),
      .request_ready_i(request_ready_i[0]),
      .request_o(request_o[0]),
      .completion_valid_i,
      .completion_i,
      .valid_o(line_valid_o),
      .ready_i(line_ready_i),
      .line_o,
      .idle_o(reader_idle)
  );

  assign idle_o = !valid_o && left_q == '0 && check_idle && translator_idle && reader_idle;

  logic unused;
  assign unused = ^{piece.first, piece.last, transfer.length};
endmodule
