// Requests of every kind get their headers, and puts the lines of their sources. A source that is
// not allowed, absent or unreadable gives as many lines, with errors.
module nic_request_out_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
  import tb_memory_pkg::*;
  import tb_peer_pkg::reversed;
(
    input logic clk_i
);
  localparam int PayloadBytes = 8192;
  localparam int RefusedRound = 3;

  logic rst_i, valid_i, ready_o, completion_valid_i, valid_o, ready_i, line_valid_o, line_ready_i;
  logic idle_o, takes, may_take;
  logic [1:0] request_valid_o, request_ready_i;
  setup_t setup_i;
  numbered_t numbered_i;
  read_request_t request_o[2];
  dma_completion_t completion_i;
  via_e via_i;
  nic_network_pkg::booking_t booking_o;
  outgoing_t packet_o;
  read_line_t line_o;

  nic_request_out #(.PayloadBytes(PayloadBytes)) u_dut (.*);
  tb_run #(.Rounds(8), .LeastSeen(2000)) u_run (clk_i, rst_i, idle_o, '0);
  tb_host u_host (clk_i, setup_i);
  tb_source #(numbered_t) u_in (clk_i, valid_i, ready_o, numbered_i);
  tb_reads #(2) u_bus (
      clk_i, request_valid_o, request_ready_i, request_o, completion_valid_i, completion_i
  );
  tb_sink #(outgoing_t) u_packets (clk_i, valid_o && may_take, takes, packet_o);
  tb_sink #(read_line_t) u_lines (clk_i, line_valid_o, line_ready_i, line_o);

  assign via_i = via_e'(int'(numbered_i.psn) % 3);

  // Like the frame builder, the bench takes a packet only once its first line has come.
  int lines_ahead_q = 0;
  assign may_take = packet_o.payload_bytes == '0 || lines_ahead_q + int'(line_valid_o) > 0;
  assign ready_i = takes && may_take;

  function automatic void want_lines(claim_t claim);
    int lane = int'(claim.address[5:0]);
    for (int i = 0; i < lines_in(lane, claim.length); i++) begin
      place_t place = translate(mapping_for(claim.key), claim.address + 64 * 64'(i));
      logic fails = !permits(claim) || place.fault || is_unreadable(place.address);
      u_lines.want({fails, stored_line(place.address)},
                   {1'b1, lanes_in(lane, fails ? 0 : claim.length, i)});
    end
  endfunction

  function automatic void add_request();
    numbered_t numbered = numbered_t'(noise());
    request_t request = numbered.request;
    outgoing_t packet = '0, care = '1;
    claim_t claim = pick_claim(RightLocalRead, pick_length(4096), one_in(5));
    int way = pick(0, 7), extension = 16;
    request.opcode = way < 4 ? (one_in(4) ? 8'h2a : WriteOnly) : way == 4 ? ReadRequest :
        way == 5 ? (one_in(2) ? FetchAdd : 8'hc3) : way == 6 ? 8'he0 : 8'he1;
    request.uses_memory = way < 3 || (way == 4 && request.uses_memory);
    request.length = length_t'(way == 3 ? pick_length(48) : claim.length);
    if (round == RefusedRound) claim.domain = 16'd3;
    request.domain = claim.domain;
    if (request.uses_memory) request.body[95:0] = {claim.key, claim.address};
    u_in.put({numbered.channel, numbered.psn, request});

    {packet.channel, packet.opcode, packet.psn} = {numbered.channel, request.opcode, numbered.psn};
    packet.via = via_e'(int'(numbered.psn) % 3);
    packet.extension[127:0] =
        {reversed({request.key, 32'(request.length)}), reversed(request.address)};
    if (way == 5) begin
      packet.extension[223:96] = {reversed(request.body[127:64]), reversed(request.body[63:0])};
      extension = 28;
    end else if (way == 3) begin
      packet.extension[511:128] = request.body;
      extension += int'(request.length);
    end else if (way == 6) begin
      packet.extension[127:64] = '0;
    end else if (way == 7) begin
      packet.extension[511:96] = {request.body, 8'(request.effect.completes), 24'd0};
      extension = 60;
    end
    packet.extension_bytes = 7'(extension);
    if (way < 3) begin
      {packet.payload_bytes, packet.payload_lane} = {request.length, claim.address[5:0]};
      want_lines(claim);
    end else begin
      {care.payload_lane, care.extension} = {6'd0, lanes_in(0, extension, 0)};
    end
    u_packets.want(packet, care);
  endfunction

  int booked = 0;
  int queued = 0;  // in whole 256 bytes

  always @(posedge clk_i) begin
    if (begins) begin
      has_faults = round % 2 == 0;
      generation++;
      u_host.forget_pages();
      for (int i = 0; i < UsedRegions; i++) u_host.issue(CommandSetRegion, i, pick_region(i));
      repeat (70) add_request();
    end
    if (round == RefusedRound) check(request_valid_o == '0, "a refused source causes no read");
    if (!resetting) begin
      if (valid_i && ready_o && numbered_i.request.opcode inside {WriteOnly, 8'h2a}) begin
        queued += int'(numbered_i.request.length) / 256 * 256;
      end
      if (valid_o && ready_i) queued -= int'(packet_o.payload_bytes) / 256 * 256;
      booked += int'(booking_o.lines) << booking_o.via;
      if (valid_o && ready_i) booked -= int'(packet_o.payload_bytes) / 64 << packet_o.via;
      check(booked == 0 || !settled, "it books each payload for its port");
      check(queued < PayloadBytes + 2 * 4096, "it queues few large puts");
      lines_ahead_q <= lines_ahead_q + int'(line_valid_o && line_ready_i) -
          (valid_o && ready_i ?
           lines_in(int'(packet_o.payload_lane), int'(packet_o.payload_bytes)) : 0);
    end
  end
endmodule
