// The transaction layer: checks each descriptor's form and turns it into packets of at most an MTU,
// one in each cycle, with the signal of a put last. After about QuantumBytes it ends the turn, so
// that a queue with much to move lets others in; the queue's bookmark says where to go on.
//
// It also reads the ordering tags, and says what a descriptor's first packet must wait for. Where
// the target keeps the order, a note and an order mark go ahead of that packet.
module nic_segmenter
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
#(
    parameter int unsigned QuantumBytes = 128 * 1024  // a power of two
) (
    input logic      clk_i,
    input logic      rst_i,
    input settings_t settings_i,

    input  logic        valid_i,
    output logic        ready_o,
    input  descriptor_t descriptor_i,

    output logic    valid_o,
    input  logic    ready_i,
    output packet_t packet_o,
    output claim_t  claim_o,   // on all that is left of the local buffer

    output logic idle_o
);
  function automatic logic is_atomic(logic [7:0] op, logic [2:0] address);
    return (op & ~8'h0f) == OpAtomic && is_sound_atomic(op[3:0], address);
  endfunction

  // ---- Hold a descriptor, advanced to the part that is still to be sent
  typedef enum logic [1:0] {
    Itself,
    Mark,
    Note
  } part_e;

  head_t new_head, head_q, signal;
  transfer_t new_transfer;
  descriptor_t descriptor_q;
  service_t service;
  part_e part_q;
  logic [63:0] local_address_q;
  logic [31:0] remaining_q;
  logic [7:0] tags_q, new_tags;
  logic [$clog2(QuantumBytes):8] moved_q;  // in this turn
  logic held_q, skipping_q, is_first_q, is_put_q, is_get_q, is_long_q, is_new, puts, gets;
  logic [31:0] new_remaining;

  assign new_head = head_t'(descriptor_i.words);
  assign new_transfer = descriptor_i.words[255:128];
  assign new_tags = new_head.op ^ untagged(new_head.op);
  assign puts = untagged(new_head.op) inside {OpPut, OpPutSignal};
  assign gets = untagged(new_head.op) == OpGet;
  assign new_remaining = new_transfer.length - descriptor_i.start.progress;
  assign is_new = descriptor_i.start.block == '0 && descriptor_i.start.progress == '0;
  assign signal = descriptor_q.words[383:256];
  assign service = descriptor_q.turn.service;

  function automatic logic is_strict(logic [7:0] tags);
    return (tags & (OrderRelaxed | OrderUnordered)) == '0;
  endfunction

  function automatic logic has_mode(logic [1:0] mode, logic [7:0] wanted);
    return HasOrdering && 8'(mode) == wanted;
  endfunction

  logic is_small, is_inline, has_signal, well_formed, ends, yields;
  logic has_length, has_detail, is_line, is_unreliable, has_two_tags;

  assign has_length = remaining_q != '0;
  assign has_detail = head_q.detail != '0;
  assign is_line = HasLineGets && head_q.op == OpGetLine;
  assign is_small = head_q.op == OpGetSmall || is_line;
  assign is_inline = head_q.op inside {OpPutInline, OpPutInlineSignal};
  assign has_signal = head_q.op inside {OpPutSignal, OpPutInlineSignal};
  assign has_two_tags = |(tags_q & OrderRelaxed) && |(tags_q & OrderUnordered);
  assign is_unreliable = has_mode(service.mode, QueueUnreliable);

  always_comb begin
    unique case (head_q.op)
      OpNop: well_formed = 1'b1;
      OpPut, OpGet: well_formed = has_length;
      OpPutSignal: well_formed = has_length && !has_detail;
      OpPutInline: well_formed = has_detail && head_q.detail <= 8'(InlineBytes);
      OpPutInlineSignal: well_formed = has_detail && head_q.detail <= 8'(SignalInlineBytes);
      OpGetSmall: well_formed = has_detail && has_length && remaining_q <= SmallGetBytes;
      // One write holds the line and the receipt, and spares the status.
      OpGetLine: begin
        well_formed = HasLineGets && has_length && remaining_q <= LineBytes &&
            head_q.detail[1:0] == '0 && head_q.detail[3:0] != '0 && head_q.detail[7:3] != '0;
      end
      default: well_formed = is_atomic(head_q.op, head_q.address[2:0]);
    endcase
    if (has_signal &&
        !(is_atomic(signal.op, signal.address[2:0]) && signal.channel == head_q.channel)) begin
      well_formed = 1'b0;
    end
    if (has_two_tags) well_formed = 1'b0;
    if (is_unreliable &&
        !(head_q.op inside {OpNop, OpPutInline} || (head_q.op == OpPut && !has_detail))) begin
      well_formed = 1'b0;
    end
  end

  // A malformed descriptor is cut up like any other. The sender stops at its first packet.
  length_t chunk;
  logic out_ready, step, is_itself;

  assign is_itself = part_q == Itself;
  assign chunk = is_long_q ? settings_i.mtu : length_t'(remaining_q);
  assign ends = is_itself && !is_long_q && !has_signal;
  assign yields = is_itself && moved_q[$clog2(QuantumBytes)];
  assign step = held_q && out_ready;

  always_ff @(posedge clk_i) begin
    if (step && !is_itself) part_q <= part_q == Note ? Mark : Itself;
    if (step && is_itself) begin
      held_q <= !skipping_q && !ends && !yields;
      is_first_q <= !is_long_q;
      if (is_put_q || is_get_q) moved_q <= moved_q + $bits(moved_q)'(chunk[12:8]);
      if (is_long_q) begin
        head_q.address <= head_q.address + 64'(settings_i.mtu);
        local_address_q <= local_address_q + 64'(settings_i.mtu);
        remaining_q <= remaining_q - 32'(settings_i.mtu);
        is_long_q <= remaining_q > 32'({settings_i.mtu, 1'b0});
        descriptor_q.start.progress <= descriptor_q.start.progress + 32'(settings_i.mtu);
      end else begin
        // The second half of a put with signal is a strict atomic descriptor in its own right.
        head_q <= signal;
        head_q.op <= OpAtomic | 8'(signal.op[3:0]);  // a malformed one must end too
        tags_q <= OrderStrict;
        {is_put_q, is_get_q} <= '0;
        descriptor_q.words[255:128] <= descriptor_q.words[511:384];
        descriptor_q.start <= '{position: descriptor_q.start.position + 16'd2, default: '0};
        descriptor_q.granules <= 3'd2;
        if (has_mode(service.mode, QueueTargetOrder)) part_q <= Note;
      end
      if (skipping_q || ends || yields) begin
        skipping_q <= (skipping_q || yields) && !descriptor_q.ends_turn;
        if (descriptor_q.ends_turn) moved_q <= '0;
      end
    end
    if (valid_i && ready_o) begin
      held_q <= 1'b1;
      descriptor_q <= descriptor_i;
      head_q <= new_head;
      head_q.op <= untagged(new_head.op);
      head_q.address <= new_head.address + 64'(descriptor_i.start.progress);
      tags_q <= new_tags;
      local_address_q <= new_transfer.address + 64'(descriptor_i.start.progress);
      remaining_q <= new_remaining;
      {is_put_q, is_get_q} <= {puts, gets};
      is_long_q <= (puts || gets) && new_remaining > 32'(settings_i.mtu);
      is_first_q <= is_new;
      part_q <= has_mode(descriptor_i.turn.service.mode, QueueTargetOrder) && is_new &&
          is_strict(new_tags) && untagged(new_head.op) != OpNop ? Note : Itself;
    end
    if (rst_i) begin
      held_q <= 1'b0;
      skipping_q <= 1'b0;
      moved_q <= '0;
    end
  end

  assign ready_o = !held_q || (out_ready && ends);

  // ---- Make its next packet
  packet_t packet;
  logic completes;

  assign completes = ends && !descriptor_q.continues;

  always_comb begin
    packet = '0;
    packet.pushed = descriptor_q.turn.pushed;
    packet.ends_turn = yields || (ends && descriptor_q.ends_turn);
    packet.empty = head_q.op == OpNop;
    packet.unreliable = is_unreliable;
    packet.awaits_ordered = is_first_q && is_strict(tags_q) &&
        has_mode(service.mode, QueueInitiatorOrder);
    packet.awaits_answers = is_first_q && |(tags_q & OrderFence);
    packet.packable = HasPacking && head_q.op == OpPutInline && head_q.detail == 8'd8 &&
        head_q.address[2:0] == '0 && is_itself && !is_unreliable && !service.issue_order &&
        !packet.awaits_ordered && !packet.awaits_answers && descriptor_q.error == ErrorNone &&
        !has_two_tags;
    packet.error = descriptor_q.error;
    if (packet.error == ErrorNone && !well_formed) packet.error = ErrorMalformed;
    packet.after = descriptor_q.start;
    if (is_itself) begin
      packet.after.progress = is_long_q ? descriptor_q.start.progress + 32'(settings_i.mtu) : '0;
      if (!is_long_q) begin
        packet.after.block = descriptor_q.continues ? descriptor_q.start.block + 1'b1 : '0;
      end
      packet.after.position += is_long_q || descriptor_q.continues ? '0 :
          has_signal ? 16'd2 : position_t'(descriptor_q.granules);
    end
    packet.channel = head_q.channel;
    packet.request.queue_id = descriptor_q.turn.queue_id;
    packet.request.epoch = descriptor_q.turn.epoch;
    packet.request.domain = descriptor_q.turn.domain;
    packet.request.effect = '{
        owner: is_line && is_itself ? ForLine : ForQueue,
        completes: 3'(completes),
        holds_back: HasOrdering && (tags_q & OrderUnordered) == '0,
        in_order: service.issue_order && completes,
        place: '0
    };
    packet.request.receipt = completes && !is_inline ? head_q.detail : '0;
    packet.request.uses_memory = is_itself && (is_put_q || is_get_q);
    // The rate of a congested channel is charged for this.
    packet.request.length = !is_itself ? '0 : is_inline ? length_t'(head_q.detail) :
        is_put_q || is_get_q || is_small ? chunk : '0;
    packet.request.key = head_q.key;
    packet.request.address = head_q.address;
    packet.request.body = descriptor_q.words[511:128];
    if (is_put_q || is_get_q) packet.request.body[63:0] = local_address_q;

    if (!is_itself) begin
      packet.request.opcode = OrderMark;
      packet.empty = part_q == Note;
      packet.notes_twin = part_q == Note;
    end else if (is_put_q || is_inline) begin
      packet.request.opcode = is_unreliable ? UnreliableWrite : WriteOnly;
    end else if (is_get_q || is_small) begin
      packet.request.opcode = ReadRequest;
      packet.request.answer = AnswerRead;
    end else begin
      packet.request.opcode = atomic_opcode(head_q.op[3:0], has_detail);
      packet.request.answer = has_detail ? AnswerAtomic : AnswerNone;
    end
  end

  claim_t claim;
  assign claim = '{
          right: is_put_q ? RightLocalRead : is_get_q ? RightLocalWrite : '0,
          domain: descriptor_q.turn.domain,
          key: descriptor_q.words[223:192],
          length: remaining_q,
          address: local_address_q
      };

  // The sender decides late in its cycle, so its ready signal stops here.
  nic_skid #(
      .T(logic [$bits(claim_t)+$bits(packet_t)-1:0])
  ) u_packets (
      .clk_i,
      .rst_i,
      .valid_i(held_q && !skipping_q),
      .ready_o(out_ready),
      .item_i ({claim, packet}),
      .valid_o,
      .ready_i,
      .item_o ({claim_o, packet_o})
  );

  assign idle_o = !held_q && !valid_o;

  logic unused;
  assign unused = ^{settings_i, descriptor_q.words[127:0], new_transfer.key};
endmodule
