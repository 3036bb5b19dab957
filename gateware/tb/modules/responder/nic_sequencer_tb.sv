// Requests in order, repeated, early, malformed and from strangers, across the wrap of the PSN.
// Among them are packed writes, order marks whose twins are or are not far enough, and unreliable
// writes.
module nic_sequencer_tb
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
  import tb_pkg::*;
  import tb_memory_pkg::*;
  import tb_peer_pkg::*;
(
    input logic clk_i
);
  logic rst_i, valid_i, more_i, ready_o, claim_valid_o, valid_o, ready_i, idle_o;
  setup_t setup_i;
  settings_t settings_i, settings;
  incoming_t packet_i;
  action_t action_o;
  claim_t claim_o;
  psn_t inspected_o;
  events_t events_o;

  nic_sequencer u_dut (.*);
  tb_run #(.LeastSeen(5000)) u_run (clk_i, rst_i, idle_o, events_o);
  tb_host u_host (clk_i, setup_i);
  tb_source #(logic [$bits(incoming_t):0]) u_in (clk_i, valid_i, ready_o, {more_i, packet_i});
  tb_scoreboard #(claim_t) u_claims (clk_i, claim_valid_o && ready_o, claim_o);
  tb_sink #(action_t) u_out (clk_i, valid_o, ready_i, action_o);

  function automatic void want(action_t action, action_t care, claim_t claim, claim_t claim_care);
    u_claims.want(claim, action.kind inside {ActWrite, ActRead, ActAtomic} ? claim_care : '0);
    u_out.want(action, care);
  endfunction

  function automatic void add_request();
    incoming_t packet = pick_request(int'(settings.mtu));
    claim_t claim, claim_care = '1;
    action_t action = order(packet, int'(settings.mtu), claim), care = '1;
    care.read_opcode = '0;
    if (action.kind != ActRefuse) care.refusal = refusal_e'(0);
    if (action.kind != ActAtomic) {care.is_32, care.atomic, care.operand, care.expected} = '0;
    if (!(action.kind inside {ActAtomic, ActReplay})) begin
      {care.fetching, care.replay_index, care.replay_count} = '0;
    end
    if (action.kind == ActDrop) {care.duplicate, care.psn, care.message} = '0;
    if (claim.right == '0) claim_care = '{right: '1, default: '0};
    if (action.kind inside {ActRead, ActWrite}) claim_care.length = '1;
    u_in.put({1'b0, packet});
    want(action, care, claim, claim_care);
  endfunction

  // These go to a pair of twins. Only a few fields of their actions are checked.
  function automatic incoming_t on_a_twin(logic [7:0] opcode);
    incoming_t packet = next_in_order(pick(0, 1), int'(settings.mtu), 1'b0);
    {packet.opcode, packet.payload_bytes} = {opcode, 13'd0};
    {packet.extension.address[58:56], packet.extension.operand[31:0]} = '0;
    return packet;
  endfunction

  function automatic void add_part(incoming_t packet, logic more, act_e kind, logic [4:0] right);
    action_t action = '0, care = '0;
    claim_t claim = '{right: right, default: '0}, claim_care = '{right: '1, default: '0};
    {action.kind, action.silent} = {kind, more || packet.opcode == 8'h2a};
    {care.kind, care.silent} = '1;
    if (kind == ActAtomic) begin
      {action.is_put, action.atomic} = {1'b1, AtomicSwap};
      action.operand = packet.extension.expected;
      {care.is_put, care.fetching, care.is_32, care.atomic, care.operand} = '1;
    end
    u_in.put({more, packet});
    want(action, care, claim, claim_care);
  endfunction

  function automatic void advance(channel_t channel);
    connection_t connection = connections[channel];
    connection.expected++;
    connection.messages++;
    connection.knows_of_gap = 1'b0;
    connections[channel] = connection;
  endfunction

  function automatic void add_extended();
    int way = pick(0, 2);
    incoming_t packet = on_a_twin(way == 0 ? 8'h2a : way == 1 ? 8'he0 : 8'he1), look;
    channel_t channel = channel_t'(packet.qp);
    int short_by = pick(-2, 2), early = short_by > 0 ? pick(0, 9) : 0;
    if (connections[channel].unwritten.length != 0) return;
    if (way == 0) begin
      packet.psn = psn_t'($urandom);
      {packet.payload_bytes, packet.extension.operand[31:24]} = {13'd8, 8'd8};
      add_part(packet, 1'b0, ActWrite, RightRemoteWrite);
    end else if (way == 1) begin
      psn_t awaited = connections[channel^1].expected + psn_t'(short_by);
      packet.extension.address = reversed(64'(awaited));
      look = packet;
      look.qp ^= 24'd1;
      for (int i = 0; i < early; i++) begin
        add_part(look, 1'b1, ActDrop, '0);
        add_part(packet, 1'b0, i < 7 ? ActGap : ActMute, '0);
        count(CounterEarlyMarks);
      end
      if (short_by > 0) packet.extension.address = reversed(64'(connections[channel^1].expected));
      look.extension = packet.extension;
      add_part(look, 1'b1, ActDrop, '0);
      add_part(packet, 1'b0, ActAck, '0);
      advance(channel);
    end else begin
      packet.extension.operand[31:24] = 8'(pick(1, 4));
      for (int left = pick(1, 4); left > 0; left--) begin
        add_part(packet, left > 1, ActAtomic, RightRemoteWrite);
      end
      advance(channel);
    end
  endfunction

  function automatic channel_config_t connect_twin(int channel);
    channel_config_t record = connect(channel);
    record.flags |= ChannelExtendedOpcodes | ChannelTwin;
    record.peer_ip = 32'(round);
    connections[channel].record = record;
    return record;
  endfunction

  always @(posedge clk_i) begin
    if (begins) begin
      settings = pick_settings();
      settings_i <= settings;
      for (int i = 0; i < UsedRegions; i++) void'(pick_region(i));
      for (int i = 0; i < UsedChannels; i++) begin
        if (i < 2) u_host.issue(CommandOpenChannel, i, connect_twin(i));
        else u_host.issue(CommandOpenChannel, i, connect(i));
      end
      u_host.issue(CommandCloseChannel, ClosedChannel, connections[ClosedChannel].record);
      repeat (600) begin
        add_request();
        if (one_in(6)) add_extended();
      end
    end
    if (is_inspected(setup_i, CommandInspectChannel) && unsent == 0 && idle_o) begin
      check(inspected_o == connections[channel_t'(setup_i.index)].expected,
            "it shows the next PSN");
    end
  end
endmodule
