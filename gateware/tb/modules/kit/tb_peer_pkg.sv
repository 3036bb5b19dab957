// Requests as other cards send them over a bad network, and what a responder must make of each.
package tb_peer_pkg;
  import nic_abi_pkg::*;
  import nic_wire_pkg::*;
  import nic_pkg::*;
  import nic_responder_pkg::*;
  import tb_pkg::*;
  import tb_memory_pkg::*;
  import tb_wire_pkg::*;

  // Channels below this get only requests that are in order, and so live long.
  localparam int FirstAbused = 3;
  localparam int StandardChannel = 5;  // has no vendor opcodes
  localparam int ClosedChannel = 6;

  typedef struct packed {
    channel_config_t record;
    psn_t            expected;
    logic [23:0]     messages;
    logic            knows_of_gap;
    int              fetches;
    claim_t          unwritten;  // the rest of a write of several packets
  } connection_t;

  connection_t connections[Channels];
  incoming_t history[$];
  claim_t latest = '0;

  function automatic channel_config_t connect(int channel);
    connection_t connection = '0;
    connection.record = pick_channel(channel);
    if (channel == StandardChannel) connection.record.flags = '0;
    connection.expected  = psn_t'(connection.record.receive_psn);
    connections[channel] = connection;
    history.delete();
    latest = '0;
    return connection.record;
  endfunction

  function automatic logic [63:0] reversed(logic [63:0] value);
    return {<<8{value}};
  endfunction

  // A claim that often starts where the latest did, so that accesses collide.
  function automatic claim_t pick_target(int length, int alignment, logic doubtful);
    claim_t claim = pick_claim(RightRemoteWrite, length, doubtful), again = latest;
    logic [63:0] excess;
    again.length = length;
    if (again.right != '0 && permits(again) && one_in(2)) claim = again;
    excess = claim.address % 64'(alignment);
    claim.address -= excess;
    if (!permits(claim)) claim.address += doubtful ? excess : 64'(alignment);
    if (!doubtful) latest = claim;
    return claim;
  endfunction

  function automatic incoming_t next_in_order(int channel, int mtu, logic doubtful);
    connection_t connection = connections[channel];
    incoming_t packet = incoming_t'(noise());
    int way = pick(0, 15), left = connection.unwritten.length;
    int length = one_in(16) ? 0 : pick_length(mtu), alignment = 1;
    claim_t claim;
    packet.opcode = way < 4 ? WriteOnly : way < 5 ? WriteFirst : way < 9 ? ReadRequest :
        way < 10 ? FetchAdd : way < 11 ? CompareSwap : 8'(pick(24, 27) * 8 + pick(0, 6));
    if (way == 4 || (way == 5 && one_in(2))) length = pick(mtu + 1, 3 * mtu);
    if (way >= 9) begin
      alignment = way >= 11 && packet.opcode[3] ? 4 : 8;
      length = alignment;
    end
    claim = pick_target(length, alignment, doubtful);
    packet.extension.address = reversed(claim.address);
    packet.extension.key = 32'(reversed(64'(claim.key)) >> 32);
    if (way < 9) packet.extension.operand[31:0] = 32'(reversed(64'(length)) >> 32);
    if (left != 0 && !doubtful) begin
      packet.opcode = left > mtu ? WriteMiddle : WriteLast;
      length = left;
    end
    if (doubtful && one_in(3)) packet.opcode = 8'(pick(0, 'h14));
    if (doubtful && one_in(8)) packet.opcode = 8'hd7;
    if (is_response(packet.opcode)) packet.opcode = ReadRequest;
    if (doubtful && one_in(8)) packet.extension.operand[6] = 1'b1;  // a gigabyte more
    if (doubtful && one_in(4)) length = pick(0, mtu);
    packet.payload_bytes = !carries_payload(packet.opcode) ? '0 : 13'(length < mtu ? length : mtu);
    packet.payload_lane = lane_t'(54 + extension_length(packet.opcode));
    packet.qp = connection.record.local_qp[23:0];
    packet.psn = connection.expected;
    packet.source_ip = connection.record.peer_ip;
    return packet;
  endfunction

  function automatic incoming_t pick_request(int mtu);
    int channel = one_in(2) ? 0 : pick(0, ClosedChannel), way = pick(0, 39);
    incoming_t packet = next_in_order(channel, mtu, channel >= FirstAbused && one_in(4));
    if (way < 8 && history.size() != 0) packet = history[$urandom%history.size()];
    else if (way < 10) packet.psn += psn_t'(pick(1, 3));
    else if (way < 11) packet.psn += 24'h7fffff + psn_t'(pick(0, 1));
    else if (way < 12) packet.source_ip += 32'd1 << pick(0, 31);
    else if (way < 13) packet.qp += 24'd1 << pick(ChannelBits, 23);
    else history.push_back(packet);
    if (history.size() > 120) void'(history.pop_front());
    return packet;
  endfunction

  function automatic logic is_atomic(logic [7:0] opcode);
    return extension_length(opcode) == 28;
  endfunction

  // The action and the claim that a packet names, whatever its place in the sequence.
  function automatic action_t decode(incoming_t packet, output claim_t claim);
    action_t action = '0;
    logic is_vendor = packet.opcode >= 8'hc0;
    action.port = packet.port;
    action.channel = channel_t'(packet.qp);
    action.psn = packet.psn;
    action.payload_bytes = packet.payload_bytes;
    action.payload_lane = packet.payload_lane;
    action.fetching = !is_vendor || packet.opcode >= 8'hd0;
    action.is_32 = is_vendor && packet.opcode % 16 >= 8;
    action.atomic = is_vendor ? 3'(packet.opcode) : packet.opcode == 8'h13 ? 3'd2 : 3'd3;
    action.operand = reversed(packet.extension.operand);
    action.expected = reversed(packet.extension.expected);
    action.kind = is_atomic(packet.opcode) ? ActAtomic : packet.opcode == 8'h0c ? ActRead :
        ActWrite;
    claim.right = action.kind == ActAtomic ? RightRemoteAtomic :
        action.kind == ActRead ? RightRemoteRead : RightRemoteWrite;
    claim.domain = 16'd1;
    claim.key = 32'(reversed(64'(packet.extension.key)) >> 32);
    claim.length = action.kind != ActAtomic ? action.operand[63:32] : action.is_32 ? 4 : 8;
    claim.address = reversed(packet.extension.address);
    return action;
  endfunction

  function automatic logic is_well_formed(incoming_t packet, claim_t claim, int mtu);
    int payload = int'(packet.payload_bytes);
    if (packet.opcode >= 8'hc0) begin
      if (packet.opcode % 8 == 7 || int'(channel_t'(packet.qp)) == StandardChannel) return 1'b0;
    end
    if (is_atomic(packet.opcode)) return claim.address % 64'(claim.length) == 0;
    case (packet.opcode)
      WriteFirst: return payload == mtu && claim.length > mtu;
      WriteMiddle: return payload == mtu;
      WriteLast: return 1'b1;
      WriteOnly: return claim.length == payload;
      ReadRequest: return claim.length <= 1 << 30;
      default: return 1'b0;
    endcase
  endfunction

  // Moves the packet's channel on, and counts its events.
  function automatic action_t order(incoming_t packet, int mtu, output claim_t claim);
    action_t action = decode(packet, claim);
    connection_t connection = connections[action.channel];
    int payload = int'(packet.payload_bytes), left = connection.unwritten.length;
    int ahead = int'($signed(psn_t'(packet.psn - connection.expected)));
    logic sound = is_well_formed(packet, claim, mtu);
    logic follows = packet.opcode == WriteMiddle ? $unsigned(left) > payload :
        packet.opcode == WriteLast ? left == payload && left != 0 : left == 0;
    action.replay_index = ReplayBits'(connection.fetches);
    action.replay_count =
        (ReplayBits + 1)'(connection.fetches < Replays ? connection.fetches : Replays);
    if (int'(action.channel) == ClosedChannel || packet.source_ip != connection.record.peer_ip ||
        32'(packet.qp) != connection.record.local_qp) begin
      count(CounterStrangers);
      action.kind = ActDrop;
    end else if (ahead > 0) begin
      count(CounterOutOfSequence);
      action.kind = connection.knows_of_gap ? ActMute : ActGap;
      action.psn = connection.expected;
      connection.knows_of_gap = 1'b1;
    end else if (ahead < 0) begin
      count(CounterDuplicates);
      action.duplicate = 1'b1;
      if (!sound) action.kind = ActMute;
      else if (action.kind == ActAtomic && action.fetching) action.kind = ActReplay;
      else if (action.kind != ActRead) action.kind = ActAck;
    end else if (!sound || !follows) begin
      count(CounterInvalidRequests);
      action.kind = ActRefuse;
      action.refusal = RefusalInvalid;
    end else begin
      int psns = action.kind == ActRead && claim.length != 0 ? (claim.length + mtu - 1) / mtu : 1;
      if (left != 0) claim = connection.unwritten;
      if (action.kind == ActWrite) begin
        connection.unwritten = claim;
        connection.unwritten.length -= payload;
        connection.unwritten.address = 64'(address_t'(claim.address + 64'(payload)));
      end
      if (left != 0) claim.length = payload;
      if (connection.unwritten.length == 0) connection.messages++;
      if (action.kind == ActAtomic && action.fetching) connection.fetches++;
      connection.expected += psn_t'(psns);
      connection.knows_of_gap = 1'b0;
    end
    if (claim.length == 0 || !(action.kind inside {ActWrite, ActRead, ActAtomic})) claim.right = '0;
    action.message = connection.messages;
    connections[action.channel] = connection;
    return action;
  endfunction

  // ---- Execution

  // The word that an atomic leaves, at its width; `stores` says whether it writes at all.
  function automatic logic [63:0] atomic_result(action_t action, logic [63:0] old,
                                                output logic stores);
    logic [63:0] width = action.is_32 ? 64'hffffffff : '1, result = action.operand;
    stores = action.atomic != AtomicFetch;
    case (action.atomic)
      AtomicCompareSwap: stores = (old & width) == (action.expected & width);
      AtomicAdd: result += old;
      AtomicAnd: result &= old;
      AtomicOr: result |= old;
      AtomicXor: result ^= old;
      default: ;
    endcase
    return result & width;
  endfunction

  function automatic reply_t ack_for(action_t action);
    return '{
            port: action.port,
            channel: action.channel,
            opcode: 8'h11,
            psn: action.psn,
            syndrome: 8'h1f,
            message: action.message,
            default: '0
        };
  endfunction

  // Every result that each channel's fetching atomics have returned, the newest last.
  replay_t results[Channels*1024];
  int result_counts[Channels] = '{default: 0};

  function automatic void save_result(channel_t channel, psn_t psn, logic [63:0] value);
    results[1024*channel+result_counts[channel]] = {psn, value};
    result_counts[channel]++;
  endfunction

  function automatic logic find_result(channel_t channel, psn_t psn, output logic [63:0] value);
    value = '0;
    for (int age = 1; age <= result_counts[channel] && age <= Replays; age++) begin
      replay_t result = results[1024*channel+result_counts[channel]-age];
      value = result.value;
      if (result.psn == psn) return 1'b1;
    end
    return 1'b0;
  endfunction
endpackage
