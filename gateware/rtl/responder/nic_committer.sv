// Executes actions in order, one in each cycle: says what to write, finishes atomics with the words
// that were read for them, and makes the replies. Once it has refused a request, nothing more on
// that channel is executed and all is answered by the same NAK, so no later ACK can cover the
// failure.
module nic_committer
  import nic_abi_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
(
    input logic   clk_i,
    input logic   rst_i,
    input setup_t setup_i,

    input  logic    valid_i,
    output logic    ready_o,
    input  issued_t issued_i,

    // A read whose response left without its data, and is now refused. There is room for one.
    // Another is forgotten, and comes again when the read is resent.
    input logic    spoilt_valid_i,
    input spoilt_t spoilt_i,

    input  logic       word_valid_i,
    output logic       word_ready_o,
    input  read_line_t word_line_i,

    output logic      valid_o,
    input  logic      ready_i,
    output write_t    write_o,
    output executed_t executed_o,

    output events_t events_o,
    output logic    idle_o
);
  // ---- Join an action with its word
  issued_t issued_q;
  spoilt_t spoilt_q;
  action_t action;
  piece_t piece;
  logic [63:0] word, old_q;
  logic spoilt_valid_q, held_q, fault_q, stage_ready, load, acts, is_replay, searched, found;

  assign action = issued_q.action;
  assign piece = issued_q.piece;
  assign is_replay = action.kind == ActReplay;
  assign word = word_line_i.data[64*issued_i.piece.address[5:3]+:64];

  assign valid_o = held_q && !setup_i.busy && (!is_replay || searched);
  assign acts = valid_o && ready_i;
  assign stage_ready = !setup_i.busy && (!held_q || acts);
  assign ready_o = stage_ready && !spoilt_valid_q && (!issued_i.reads_word || word_valid_i);
  assign word_ready_o = stage_ready && !spoilt_valid_q && valid_i && issued_i.reads_word;
  assign load = (valid_i && ready_o) || (spoilt_valid_q && stage_ready);

  always_ff @(posedge clk_i) begin
    spoilt_valid_q <= (spoilt_valid_q ? !stage_ready : spoilt_valid_i) && !rst_i;
    if (!spoilt_valid_q) spoilt_q <= spoilt_i;
    if (stage_ready) held_q <= load;
    if (load) begin
      issued_q <= issued_i;
      fault_q <= issued_i.piece.fault || (issued_i.reads_word && word_line_i.error);
      old_q <= !issued_i.action.is_32 ? word :
          {32'd0, issued_i.piece.address[2] ? word[63:32] : word[31:0]};
      if (spoilt_valid_q) begin
        issued_q.holds_hazard <= 1'b0;
        issued_q.piece.last <= 1'b1;
        issued_q.action.kind <= ActRefuse;
        issued_q.action.silent <= 1'b0;
        issued_q.action.refusal <= RefusalOperation;
        issued_q.action.port <= spoilt_q.port;
        issued_q.action.channel <= spoilt_q.channel;
        issued_q.action.psn <= spoilt_q.psn;
        issued_q.action.payload_bytes <= '0;
      end
    end
    if (rst_i) held_q <= 1'b0;
  end

  // ---- Execute it
  refused_t refused, refusing;
  logic is_dead, is_heard, accesses, refuses, executes, stores, has_payload;
  logic [63:0] result, replayed;

  assign is_heard = action.kind != ActDrop;
  assign is_dead = refused.refusal != RefusalNone;
  assign accesses = action.kind inside {ActWrite, ActAtomic};
  assign refuses = !is_dead &&
      (action.kind == ActRefuse || (accesses && fault_q && !action.duplicate));
  assign executes = !is_dead && accesses && !fault_q;
  assign refusing = '{refusal: accesses ? RefusalOperation : action.refusal, psn: action.psn};

  nic_state_table #(
      .T(refused_t),
      .Depth(Channels)
  ) u_refusals (
      .clk_i,
      .setup_i,
      .set_i(sets(setup_i, CommandOpenChannel)),
      .set_entry_i('0),
      .load_i(load),
      .index_i(spoilt_valid_q ? spoilt_q.channel : issued_i.action.channel),
      .entry_o(refused),
      .write_i(acts && refuses),
      .write_index_i(action.channel),
      .write_entry_i(refusing)
  );

  nic_atomic_unit u_atomic (
      .operation_i(action.atomic),
      .is_32_i(action.is_32),
      .old_i(old_q),
      .operand_i(action.operand),
      .expected_i(action.expected),
      .stores_o(stores),
      .new_o(result)
  );

  nic_replay u_replay (
      .clk_i,
      .channel_i(action.channel),
      .index_i(action.replay_index),
      .psn_i(action.psn),
      .save_i(acts && executes && action.kind == ActAtomic && action.fetching),
      .value_i(old_q),
      .search_i(held_q && is_replay && !acts),
      .count_i(action.replay_count),
      .done_o(searched),
      .found_o(found),
      .value_o(replayed)
  );

  assign has_payload = action.kind != ActRead && action.payload_bytes != '0;
  assign write_o = '{
          kind: has_payload ? (executes ? WritePayload : WriteDiscard) :
          executes && action.kind == ActAtomic && stores ? WriteWord : WriteNothing,
          starts_payload: has_payload && piece.first,
          payload_lane: action.payload_lane,
          payload_bytes: action.payload_bytes,
          length: has_payload ? piece.length : action.is_32 ? 13'd4 : 13'd8,
          address: piece.address,
          word: result
      };

  reply_t reply;
  logic replies;

  always_comb begin
    reply = '{
        discard: 1'b0,
        port: action.port,
        channel: action.channel,
        opcode: Acknowledge,
        psn: action.psn,
        syndrome: SyndromeAck,
        message: action.message,
        payload_bytes: '0,
        payload_lane: action.payload_lane,
        value: is_replay ? replayed : old_q
    };
    replies = is_heard && piece.last && !action.silent;
    if (action.kind == ActRead) begin
      // Its data has been read, so it must go somewhere. A discarded frame comes back as spoilt.
      reply.discard = is_dead;
      reply.opcode = action.read_opcode;
      reply.payload_bytes = action.payload_bytes;
    end else if (is_dead) begin
      reply.syndrome = {SyndromeNak, refused.refusal};
      reply.psn = refused.psn;
    end else if (refuses) begin
      reply.syndrome = {SyndromeNak, refusing.refusal};
    end else if (action.kind == ActGap) begin
      reply.syndrome = {SyndromeNak, RefusalNone};
    end else if (is_replay || (action.kind == ActAtomic && action.fetching)) begin
      // A result that is gone was received long ago, or the peer exceeded Replays.
      reply.opcode = AtomicAcknowledge;
      if (is_replay && !found) replies = 1'b0;
    end else if (action.kind == ActMute) begin
      replies = 1'b0;
    end
  end

  assign executed_o = '{
          holds_hazard: issued_q.holds_hazard,
          wrote: write_o.kind inside {WritePayload, WriteWord},
          replies: replies,
          reply: reply
      };

  always_comb begin
    events_o = '0;
    if (acts && piece.last && !is_dead) begin
      events_o[CounterWritesServed] = executes && (action.kind == ActWrite || action.is_put);
      events_o[CounterAtomicsServed] = executes && action.kind == ActAtomic && !action.is_put;
      events_o[CounterReadsServed] = action.kind == ActRead;
      events_o[CounterAtomicReplays] = is_replay && found;
    end
  end

  assign idle_o = !held_q && !spoilt_valid_q;

  logic unused;
  assign unused = ^{issued_q.reads_word, piece.fault};
endmodule
