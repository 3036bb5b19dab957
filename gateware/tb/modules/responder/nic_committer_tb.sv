// Actions of every kind, in one piece or two, with faults on some channels. Each gives its write
// and its reply, and after a refusal a channel executes nothing and repeats its NAK.
module nic_committer_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
  import tb_pkg::*;
  import tb_peer_pkg::*;
(
    input logic clk_i
);
  localparam int SpoiltChannel = UsedChannels - 1;
  typedef logic [$bits(write_t)+$bits(executed_t)-1:0] result_t;

  logic rst_i, valid_i, ready_o, word_valid_i, word_ready_o, valid_o, ready_i, idle_o;
  logic spoilt_valid_i, is_spoilt;
  spoilt_t spoilt_i;
  setup_t setup_i;
  issued_t issued_i;
  read_line_t word_line_i;
  write_t write_o;
  executed_t executed_o;
  events_t events_o;

  nic_committer u_dut (.*);
  tb_run #(.LeastSeen(4000)) u_run (clk_i, rst_i, idle_o, events_o);
  tb_host u_host (clk_i, setup_i);
  tb_source #(issued_t) u_in (clk_i, valid_i, ready_o, issued_i);
  tb_source #(read_line_t) u_words (clk_i, word_valid_i, word_ready_o, word_line_i);
  // A command takes the output back for a while.
  tb_stall #(.Holds(1'b0)) u_stall (clk_i, valid_o, ready_i, 1'b0);
  tb_scoreboard #(result_t) u_out (clk_i, valid_o && ready_i && !is_spoilt, {write_o, executed_o});

  // Spoilt reads come at any time, so they have a channel of their own.
  tb_source #(spoilt_t) u_spoilt (clk_i, spoilt_valid_i, 1'b1, spoilt_i);
  tb_scoreboard #(logic [46:0]) u_refusals (
      clk_i,
      valid_o && ready_i && is_spoilt,
      {executed_o.reply.port, write_o.kind, write_o.starts_payload, executed_o.holds_hazard,
       executed_o.wrote, executed_o.replies, executed_o.reply.opcode,
       executed_o.reply.syndrome, executed_o.reply.psn}
  );

  assign is_spoilt = int'(executed_o.reply.channel) == SpoiltChannel;

  refused_t refusals[Channels];

  function automatic void want_piece(issued_t issued, logic [63:0] old, logic fault);
    action_t action = issued.action;
    refused_t refused = refusals[action.channel];
    write_t write = '0, write_care = '0;
    reply_t reply = ack_for(action), care = '1;
    logic alive = refused.refusal == RefusalNone, ends = issued.piece.last, found, stores, executes;
    logic is_refused;
    logic replies = ends && action.kind != ActDrop && !action.silent;

    if (alive && action.kind == ActRefuse) refused = {action.refusal, action.psn};
    if (alive && fault && !action.duplicate && action.kind inside {ActWrite, ActAtomic}) begin
      refused = {RefusalOperation, action.psn};
    end
    refusals[action.channel] = refused;
    is_refused = refused.refusal != RefusalNone;
    executes = !is_refused && !(fault && action.kind inside {ActWrite, ActAtomic});

    write.word = atomic_result(action, old, stores);
    if (action.is_32) write.word[63:32] = write.word[31:0];
    write.address = issued.piece.address;
    if (action.kind != ActRead && action.payload_bytes != '0) begin
      write.kind = executes && action.kind == ActWrite ? WritePayload : WriteDiscard;
      write.starts_payload = issued.piece.first;
      {write.payload_lane, write.payload_bytes} = {action.payload_lane, action.payload_bytes};
      write.length = issued.piece.length;
      write_care = '1 << 64;
    end else if (executes && action.kind == ActAtomic && stores) begin
      write.kind = WriteWord;
      write.length = action.is_32 ? 4 : 8;
      {write_care.length, write_care.address, write_care.word} = '1;
    end
    {write_care.kind, write_care.starts_payload} = '1;

    if (action.kind == ActRead) begin
      {reply.discard, reply.opcode} = {!alive, action.read_opcode};
      {reply.payload_bytes, reply.payload_lane} = {action.payload_bytes, action.payload_lane};
    end else if (is_refused) begin
      {reply.syndrome, reply.psn} = {8'h60 + 8'(refused.refusal), refused.psn};
    end else if (action.kind == ActGap) begin
      reply.syndrome = 8'h60;
    end else if (action.kind == ActReplay) begin
      found = find_result(action.channel, action.psn, old);
      count(CounterAtomicReplays, found);
      {replies, reply.opcode} = {replies && found, AtomicAcknowledge};
    end else if (action.kind == ActAtomic && action.fetching) begin
      save_result(action.channel, action.psn, old);
      reply.opcode = AtomicAcknowledge;
    end else if (action.kind == ActMute) begin
      replies = 1'b0;
    end
    reply.value = old;
    if (reply.opcode != AtomicAcknowledge) care.value = '0;
    if (reply.payload_bytes == '0) care.payload_lane = '0;
    count(CounterWritesServed, ends && executes && (action.kind == ActWrite || action.is_put));
    count(CounterReadsServed, ends && executes && action.kind == ActRead);
    count(CounterAtomicsServed, executes && action.kind == ActAtomic && !action.is_put);
    u_out.want({write, issued.holds_hazard, write.kind inside {WritePayload, WriteWord}, replies,
                reply},
               {write_care, 3'b111, replies ? care : '0});
  endfunction

  function automatic void add_action();
    issued_t issued = issued_t'(noise());
    action_t action = issued.action;
    int channel = one_in(2) ? 0 : pick(0, SpoiltChannel - 1), saved = result_counts[channel];
    read_line_t line = read_line_t'(noise());
    logic abuses = channel >= FirstAbused && one_in(8);
    logic [63:0] old;
    int pieces = 1;
    action.kind = act_e'(pick(one_in(2) ? 0 : int'(ActAtomic), int'(ActReplay)));
    if (action.kind == ActRefuse && !abuses) action.kind = ActWrite;
    action.refusal = refusal_e'(pick(1, 2));
    action.silent = one_in(8);
    action.is_put &= action.kind == ActAtomic;
    if (action.kind inside {ActWrite, ActAtomic}) action.duplicate &= action.kind == ActWrite;
    action.channel = channel_t'(channel);
    action.psn = psn_t'(pick(-15, 15));
    action.read_opcode = 8'(pick('h0d, 'h10));
    action.atomic = 3'(pick(0, 6));
    action.replay_index = ReplayBits'(saved);
    action.replay_count = (ReplayBits + 1)'(saved < Replays ? saved : Replays);
    if (one_in(5) || action.kind inside {ActAtomic, ActReplay}) action.payload_bytes = '0;
    else pieces = pick(1, 2);
    issued.reads_word = action.kind == ActAtomic &&
        (action.fetching || action.atomic != AtomicSwap);
    if (action.kind == ActAtomic) issued.piece.address &= action.is_32 ? ~64'd3 : ~64'd7;
    old = 64'(line.data >> 8 * issued.piece.address[5:0]) & (action.is_32 ? 64'hffffffff : '1);
    if (one_in(2)) action.expected = old;
    issued.action = action;
    line.error = one_in(2) && abuses && issued.reads_word;
    if (issued.reads_word) u_words.put(line);
    for (int i = 0; i < pieces; i++) begin
      {issued.piece.first, issued.piece.last} = {i == 0, i == pieces - 1};
      issued.piece.fault = one_in(2) && abuses;
      u_in.put(issued);
      want_piece(issued, old, issued.piece.fault || line.error);
    end
  endfunction

  function automatic void add_spoilt();
    psn_t psn = psn_t'($urandom);
    if (refusals[SpoiltChannel] == '0) refusals[SpoiltChannel] = {RefusalOperation, psn};
    u_spoilt.put({psn[0], channel_t'(SpoiltChannel), psn});
    u_refusals.want({psn[0], WriteNothing, 4'b0001, Acknowledge, 8'h63,
                     refusals[SpoiltChannel].psn});
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      for (int i = 0; i < UsedChannels; i++) begin
        u_host.issue(CommandOpenChannel, i, pick_channel(i));
        refusals[i] = '0;
        result_counts[i] = 0;
      end
      repeat (400) add_action();
    end
    if (unsent > 0 && u_refusals.items.size() == 0 && one_in(20)) add_spoilt();
  end
endmodule
