// Turns of descriptors of every kind, with every tag and in every service mode, some resumed in the
// middle and some malformed. After a packet with an error the sender skips the rest of the turn, so
// all that matters then is that it ends.
module nic_segmenter_tb
  import nic_abi_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int QuantumBytes = 8192;
  typedef logic [$bits(packet_t)+$bits(claim_t)-1:0] result_t;

  logic rst_i, valid_i, ready_o, valid_o, ready_i, idle_o, skipping_q = 1'b0;
  settings_t settings_i, settings;
  descriptor_t descriptor_i;
  packet_t packet_o;
  claim_t claim_o;

  nic_segmenter #(.QuantumBytes(QuantumBytes)) u_dut (.*);
  tb_run #(.LeastSeen(2500)) u_run (clk_i, rst_i, idle_o, '0);
  tb_source #(descriptor_t) u_in (clk_i, valid_i, ready_o, descriptor_i);
  tb_stall #(result_t) u_out (clk_i, valid_o, ready_i, {packet_o, claim_o});
  tb_scoreboard #(result_t) u_board (clk_i, valid_o && ready_i && !skipping_q, {packet_o, claim_o});

  typedef struct packed {
    operands_t signal_operands;
    head_t     signal;
    transfer_t transfer;
    head_t     head;
  } words_t;

  function automatic head_t pick_atomic(logic [15:0] channel);
    head_t head = head_t'(noise());
    head.op = (one_in(2) ? OpAtomic : OpAtomic32) + 8'(pick(0, 6));
    head.channel = channel;
    head.address -= head.address % (head.op < OpAtomic32 ? 8 : 4);
    if (one_in(2)) head.detail = '0;
    return head;
  endfunction

  function automatic head_t spoilt_atomic(head_t head);
    case (pick(0, 2))
      0: head.op |= 8'h07;
      1: head.op = 8'(pick(10, 15));
      default: head.address += 64'(pick(1, head.op < OpAtomic32 ? 7 : 3));
    endcase
    return head;
  endfunction

  function automatic words_t pick_words();
    words_t words = words_t'(noise());
    int mtu = int'(settings.mtu), op = pick(0, 9);
    words.head.op = 8'(op);
    words.transfer.length = one_in(4) ? pick(1, 6) * mtu + pick(0, 1) : pick_length(2 * mtu);
    words.signal = pick_atomic(words.head.channel);
    case (words.head.op)
      OpNop, OpPut, OpGet: ;
      OpPutSignal: words.head.detail = '0;
      OpPutInline: begin
        words.head.detail = 8'(one_in(2) ? 8 : pick_length(48));
        if (one_in(2)) words.head.address[2:0] = '0;
      end
      OpPutInlineSignal: words.head.detail = 8'(pick_length(16));
      OpGetSmall: {words.head.detail, words.transfer.length} = {8'(pick(1, 255)), pick_length(8)};
      OpGetLine: begin
        words.head.detail = 8'(16 * pick(1, 15) + 4 * pick(1, 3));
        words.transfer.length = pick_length(64);
      end
      default: words.head = pick_atomic(words.head.channel);
    endcase
    return words;
  endfunction

  function automatic words_t spoilt(words_t words);
    logic either = one_in(2);
    if (words.head.op inside {OpPutSignal, OpPutInlineSignal} && !one_in(3)) begin
      if (either) words.signal.op = one_in(2) ? 8'(pick(0, 6)) :
          words.signal.op + 8'(32 * pick(1, 7));
      else if (one_in(3)) words.signal.channel++;
      else words.signal = spoilt_atomic(words.signal);
      return words;
    end
    case (words.head.op)
      OpNop: words.head.op = 8'(pick(10, 15));
      OpGetLine: begin
        if (either) words.transfer.length = 65 * pick(0, 1);
        else words.head.detail = 8'(one_in(2) ? 16 * pick(0, 15) : pick(1, 7));
      end
      OpPut, OpGet: words.transfer.length = '0;
      OpPutSignal: {words.head.detail, words.transfer.length} = either ? {8'd1, 32'd8} : '0;
      OpPutInline: words.head.detail = either ? 0 : 49;
      OpPutInlineSignal: words.head.detail = either ? 0 : 17;
      OpGetSmall: {words.head.detail, words.transfer.length} = either ? 40'd8 :
          {8'd1, 9 * pick(0, 1)};
      default: words.head = spoilt_atomic(words.head);
    endcase
    return words;
  endfunction

  // The packet that would end a descriptor, apart from what its kind decides.
  function automatic packet_t last_packet(descriptor_t descriptor, head_t head);
    packet_t packet = '0;
    {packet.pushed, packet.ends_turn} = {descriptor.turn.pushed, descriptor.ends_turn};
    packet.after.position = descriptor.start.position + position_t'(descriptor.granules);
    if (descriptor.continues) begin
      packet.after = {descriptor.start.position, descriptor.start.block + 1'b1, 32'd0};
    end
    packet.channel = head.channel;
    packet.request.queue_id = descriptor.turn.queue_id;
    {packet.request.epoch, packet.request.domain} = {descriptor.turn.epoch, descriptor.turn.domain};
    if (!descriptor.continues) begin
      {packet.request.effect.completes, packet.request.receipt} = {3'd1, head.detail};
    end
    {packet.request.key, packet.request.address} = {head.key, head.address};
    return packet;
  endfunction

  int moved;  // in this turn, in whole 256 bytes
  logic turn_is_over;

  function automatic void want(packet_t packet, packet_t care, claim_t claim, claim_t claim_care);
    packet.ends_turn |= moved >= QuantumBytes;
    turn_is_over = packet.ends_turn || packet.error != ErrorNone;
    if (packet.request.uses_memory) moved += int'(packet.request.length) / 256 * 256;
    u_board.want({packet, claim}, {care, claim_care});
  endfunction

  // Of a packet that is not sent, only its place in its turn matters.
  function automatic void want_unsent(packet_t packet);
    packet_t care = '{pushed: '1, error: '1, default: '0};
    {care.request.queue_id, care.request.epoch} = '1;
    if (packet.error == ErrorNone) {care.empty, care.ends_turn, care.after} = '1;
    else care.channel = '1;
    want(packet, care, '0, '0);
  endfunction

  // Of the descriptor in hand
  service_t service;
  bookmark_t place;
  logic [7:0] tags;
  logic is_first;

  function automatic void want_note_and_mark(packet_t packet);
    packet_t care = '{default: '0};
    {care.ends_turn, care.empty, care.notes_twin, care.error, care.after, care.channel} = '1;
    {care.request.opcode, care.request.effect.completes, care.request.receipt} = '1;
    {care.request.uses_memory, care.request.answer, care.request.effect.owner} = '1;
    packet = '{channel: packet.channel, after: place, empty: 1'b1, notes_twin: 1'b1, default: '0};
    packet.request.opcode = 8'he0;
    u_board.want({packet, claim_t'(0)}, {care, claim_t'(0)});
    {packet.empty, packet.notes_twin} = '0;
    u_board.want({packet, claim_t'(0)}, {care, claim_t'(0)});
  endfunction

  function automatic void want_sent(packet_t packet, int body_bytes, claim_t claim);
    packet_t care = '1;
    claim_t claim_care = '{right: '1, default: '0};
    logic is_strict = is_first && tags[6:5] == '0;
    if (is_strict && 8'(service.mode) == QueueTargetOrder) want_note_and_mark(packet);
    packet.unreliable = 8'(service.mode) == QueueUnreliable;
    packet.awaits_ordered = is_strict && 8'(service.mode) == QueueInitiatorOrder;
    packet.awaits_answers = is_first && tags >= OrderFence;
    packet.packable &= !(packet.unreliable || packet.awaits_ordered || packet.awaits_answers ||
                         service.issue_order);
    packet.request.effect.holds_back = !tags[6];
    packet.request.effect.in_order = service.issue_order && packet.request.effect.completes != '0;
    is_first = 1'b0;
    care.request.body = 384'(lanes_in(0, body_bytes, 0));
    if (!(packet.request.opcode inside {WriteOnly, UnreliableWrite, ReadRequest})) begin
      packet.request.length = '0;
    end
    if (packet.unreliable) packet.request.opcode = 8'h2a;
    if (claim.right != '0) claim_care = '1;
    want(packet, care, claim, claim_care);
  endfunction

  function automatic void want_atomic(descriptor_t descriptor, head_t head, operands_t operands);
    packet_t packet = last_packet(descriptor, head);
    packet.request.body   = 384'(operands);
    packet.request.opcode = 8'hc0 + (head.op - OpAtomic);
    if (head.detail != '0) begin
      packet.request.answer = AnswerAtomic;
      packet.request.opcode = head.op == OpAtomic + 8'(AtomicAdd) ? 8'h14 :
          head.op == OpAtomic + 8'(AtomicCompareSwap) ? 8'h13 : packet.request.opcode + 8'h10;
    end
    want_sent(packet, 16, '0);
  endfunction

  function automatic void want_transfer(descriptor_t descriptor, words_t words);
    logic [7:0] op = words.head.op;
    logic is_inline = op inside {OpPutInline, OpPutInlineSignal},
        gets = op inside {OpGet, OpGetSmall, OpGetLine};
    logic signals = op inside {OpPutSignal, OpPutInlineSignal};
    int length = is_inline ? int'(words.head.detail) : words.transfer.length,
        mtu = int'(settings.mtu);
    for (int done = descriptor.start.progress; done < length && !turn_is_over; done += mtu) begin
      packet_t packet = last_packet(descriptor, words.head);
      claim_t claim = {5'd0, descriptor.turn.domain, words.transfer.key, length - done,
                       words.transfer.address + 64'(done)};
      logic is_last = length - done <= mtu;
      packet.request.opcode = gets ? ReadRequest : WriteOnly;
      packet.request.answer = gets ? AnswerRead : AnswerNone;
      packet.request.uses_memory = op inside {OpPut, OpPutSignal, OpGet};
      packet.request.effect.owner = op == OpGetLine ? ForLine : ForQueue;
      packet.packable = op == OpPutInline && length == 8 && words.head.address % 8 == 0;
      packet.request.length = length_t'(is_last ? length - done : mtu);
      packet.request.address += 64'(done);
      packet.request.body = words[511:128];
      if (packet.request.uses_memory) begin
        claim.right = gets ? RightLocalWrite : RightLocalRead;
        packet.request.body[63:0] = claim.address;
      end
      if (is_inline || !is_last) packet.request.receipt = '0;
      if (signals || !is_last) {packet.request.effect.completes, packet.ends_turn} = '0;
      if (signals) packet.after.position -= 2;
      if (!is_last) packet.after = {descriptor.start.position, descriptor.start.block, done + mtu};
      want_sent(packet, is_inline ? length : packet.request.uses_memory ? 12 : 0, claim);
    end
    {is_first, tags} = {1'b1, OrderStrict};
    place = '{position: descriptor.start.position + 16'd2, default: '0};
    if (signals && !turn_is_over) want_atomic(descriptor, words.signal, words.signal_operands);
  endfunction

  function automatic void add_descriptor(turn_t turn, logic resumes, logic is_last);
    descriptor_t descriptor = descriptor_t'(noise());
    words_t words = pick_words();
    logic is_spoilt = one_in(8);
    packet_t packet;
    if (is_spoilt) words = spoilt(words);
    {descriptor.turn, descriptor.ends_turn, descriptor.words} = {turn, is_last, words};
    descriptor.error = error_t'(one_in(30) ? pick(1, 2) : 0);
    descriptor.granules =
        3'(words.head.op inside {OpPutSignal, OpPutInlineSignal} ? 4 : pick(1, 4));
    descriptor.start.progress = '0;
    descriptor.continues &= words.head.op inside {OpPut, OpGet};
    if (!(words.head.op inside {OpPut, OpGet}) || one_in(2)) descriptor.start.block = '0;
    if (resumes && !is_spoilt && words.head.op inside {OpPut, OpPutSignal, OpGet}) begin
      descriptor.start.progress =
          pick(0, words.transfer.length - 1) >> settings.mtu_order << settings.mtu_order;
    end
    tags = 8'(32 * (one_in(30) ? 3 : pick(0, 2)) + (one_in(4) ? 128 : 0));
    descriptor.words[7:0] |= tags;
    {service, place} = {turn.service, descriptor.start};
    is_first = place.block == '0 && place.progress == '0;
    is_spoilt |= tags[6:5] == '1 || (8'(service.mode) == QueueUnreliable &&
        !(words.head.op inside {OpNop, OpPutInline} ||
            {words.head.op, words.head.detail} == {OpPut, 8'd0}));
    u_in.put(descriptor);
    if (turn_is_over) return;
    packet = last_packet(descriptor, words.head);
    packet.error = descriptor.error == ErrorNone && is_spoilt ? ErrorMalformed : descriptor.error;
    packet.empty = words.head.op == OpNop;
    if (packet.error != ErrorNone || packet.empty) want_unsent(packet);
    else if (words.head.op >= OpAtomic) want_atomic(descriptor, words.head, words.transfer);
    else want_transfer(descriptor, words);
  endfunction

  function automatic void add_turn();
    turn_t turn = turn_t'(noise());
    int descriptors = pick(1, 8);
    moved = 0;
    turn_is_over = 1'b0;
    for (int i = 1; i <= descriptors; i++) add_descriptor(turn, i == 1, i == descriptors);
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      settings = pick_settings();
      settings_i <= settings;
      repeat (100) add_turn();
    end
    if (valid_o && ready_i && !resetting) begin
      skipping_q <= (skipping_q || packet_o.error != ErrorNone) && !packet_o.ends_turn;
    end
    if (settled) check(!skipping_q, "every turn ends");
  end
endmodule
