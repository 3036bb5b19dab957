// Direct requests of every kind, some malformed, among queued packets. Each becomes one packet, and
// the next waits for its verdict.
module nic_direct_requests_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  logic rst_i, pause_i = 1'b0, direct_valid_i, direct_ready_o, verdict_valid_i = 1'b0;
  logic queued_valid_i, queued_ready_o, valid_o, ready_i, idle_o, moves;
  direct_request_t direct_i;
  packet_t queued_i, packet_o;

  assign moves = valid_o && ready_i && !rst_i;

  nic_direct_requests u_dut (.*);
  tb_run #(.LeastSeen(2000)) u_run (clk_i, rst_i, idle_o, '0);
  tb_source #(direct_request_t) u_direct (clk_i, direct_valid_i, direct_ready_o, direct_i);
  tb_source #(packet_t) u_queued (clk_i, queued_valid_i, queued_ready_o, queued_i);
  tb_stall #(.Holds(1'b0)) u_out (clk_i, valid_o, ready_i, 1'b0);
  tb_scoreboard #(packet_t) u_made (clk_i, moves && packet_o.direct, packet_o);
  tb_scoreboard #(packet_t) u_passed (clk_i, moves && !packet_o.direct, packet_o);

  function automatic void add_request();
    direct_request_t request = direct_request_t'(noise());
    packet_t packet = '{direct: 1'b1, channel: request.channel, default: '0};
    logic moves_data = request.kind inside {DirectWrite, DirectRead};
    int most = request.kind == DirectWrite ? 48 : 64, width = request.atomic >= 8 ? 4 : 8;
    request.length = 7'(one_in(8) ? (most + 1) * pick(0, 1) : pick_length(most));
    request.counted = one_in(request.kind == DirectWrite ? 2 : 20);
    if (!one_in(8)) request.address -= request.address % 64'(width);
    u_direct.put(request);
    if ((request.counted && request.kind != DirectWrite) ||
        (moves_data ? !(int'(request.length) inside {[1 : most]}) :
         request.atomic % 8 == 7 || request.address % 64'(width) != 0)) begin
      packet.error = ErrorMalformed;
    end
    {packet.request.queue_id, packet.request.epoch} = {queue_t'(request.queue_id), request.epoch};
    {packet.request.domain, packet.request.key} = {request.domain, request.key};
    {packet.request.address, packet.request.body} = {request.address, request.body};
    packet.request.length = length_t'(request.length);
    packet.request.effect.owner = request.counted ? ForStore : ForDirect;
    if (!request.counted) packet.request.receipt = request.ticket;
    case (request.kind)
      DirectWrite: packet.request.opcode = WriteOnly;
      DirectRead: {packet.request.opcode, packet.request.answer} = {ReadRequest, AnswerRead};
      DirectAtomic: packet.request.opcode = 8'hc0 + 8'(request.atomic);
      default: begin
        packet.request.answer = AnswerAtomic;
        packet.request.opcode = request.atomic == 2 ? 8'h13 : request.atomic == 3 ? 8'h14 :
            8'hd0 + 8'(request.atomic);
      end
    endcase
    u_made.want(packet);
  endfunction

  logic is_judged = 1'b1;

  always @(posedge clk_i) begin
    if (begins) begin
      repeat (120) begin
        automatic packet_t packet = packet_t'(noise());
        packet.direct = 1'b0;
        u_queued.put(packet);
        u_passed.want(packet);
        add_request();
      end
    end
    if (one_in(pause_i ? 10 : 100)) pause_i <= !pause_i;
    verdict_valid_i <= !is_judged && !verdict_valid_i && one_in(2);
    if (moves && packet_o.direct) begin
      check(is_judged && !pause_i, "one is judged at a time, and none while paused");
      is_judged = 1'b0;
    end
    if (verdict_valid_i) is_judged = 1'b1;
  end
endmodule
