// What all parts of a bench share: the state of the run, random choices, and checks.
//
// A run is a number of rounds. When `begins` is high, a bench queues a round's commands and inputs,
// and the outputs that its model wants. The round ends when all those have moved and the module is
// idle. `settled` is then high for a cycle, for any checks of the final state.
package tb_pkg;
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;

  typedef logic [7:0] bytes_t[$];

  // tb_run changes these at falling edges, and all else happens at rising ones.
  logic resetting = 1'b1;
  logic begins = 1'b0;
  logic settled = 1'b0;
  int round = 0;
  int cycle = 0;

  int unsent = 0;  // inputs that wait in sources
  int configuring = 0;  // commands that must finish before any of those is offered
  int owed = 0;  // outputs that scoreboards wait for
  int unfinished = 0;  // other work that keeps the round open
  int seen = 0;  // outputs that were checked
  int due[CounterCount] = '{default: 0};  // events that the model has counted

  function automatic void check(logic holds, string rule);
    if (!holds) begin
      $display("FAILED in round %0d, cycle %0d: %s", round, cycle, rule);
      $stop;
    end
  endfunction

  function automatic void count(int unsigned counter, logic happens = 1'b1);
    due[counter] += int'(happens);
  endfunction

  function automatic int pick(int least, int most);
    return least + int'($urandom % (most - least + 1));
  endfunction

  function automatic logic one_in(int chances);
    return $urandom % chances == 0;
  endfunction

  // Cast this to any structure.
  function automatic logic [1343:0] noise();
    logic [1343:0] bits;
    for (int i = 0; i < 42; i++) bits[32*i+:32] = $urandom;
    return bits;
  endfunction

  // Mostly short, and often at or near a limit.
  function automatic int pick_length(int most);
    int way = pick(0, 7);
    int top = way < 4 && most > 70 ? 70 : way < 6 && most > 600 ? 600 : most;
    return pick(way == 7 ? most - 1 : 1, top);
  endfunction

  // An offset in a page, often near its end.
  function automatic logic [11:0] pick_offset();
    return 12'(pick(one_in(3) ? 4000 : 0, 4095));
  endfunction

  // A PSN that is about to wrap, or about to reach the middle.
  function automatic psn_t pick_psn();
    return psn_t'((pick(1, 2) << 23) - pick(0, 40));
  endfunction

  // How often a stream moves, in eighths.
  function automatic int pick_pace();
    int way = pick(0, 7);
    return way < 4 ? 8 : way < 6 ? 6 : way < 7 ? 3 : 1;
  endfunction

  function automatic settings_t pick_settings();
    settings_t settings = settings_t'(noise());
    settings.mtu_order = 4'(8 + round % 5);
    settings.mtu = length_t'(1) << settings.mtu_order;
    return settings;
  endfunction

  function automatic int credits_for(request_t request);
    if (request.answer == AnswerNone) return 0;
    return request.answer == AnswerRead && request.length <= 256 ? 1 : 4;
  endfunction

  function automatic int size_of(head_t head);
    logic [7:0] op = head.op % 32;
    if (op == OpNop) return 1;
    if (op == OpPutInline) return 1 + (int'(head.detail) + 15) / 16;
    return op inside {OpPutSignal, OpPutInlineSignal, OpPutStrided, OpGetStrided} ? 4 : 2;
  endfunction

  // The host's commands come at any time for the last entry of each table, so benches use the
  // others.
  localparam int UsedQueues = Queues - 1;
  localparam int UsedChannels = Channels - 1;
  localparam int UsedRegions = Regions - 1;

  // The tables now show an entry that the bench has set.
  function automatic logic is_inspected(setup_t setup, logic [3:0] command);
    return setup.busy && !setup.valid && setup.command == command && round > 0 && !begins &&
        configuring == 0 && int'(setup.index) < UsedChannels;
  endfunction

  function automatic channel_config_t pick_channel(int index);
    channel_config_t record = channel_config_t'(noise());
    record.local_qp = 32'({record.local_qp[23:ChannelBits], channel_t'(index)});
    record.send_psn = 32'(pick_psn());
    record.receive_psn = 32'(pick_psn());
    record.domain = domain_t'(1);
    record.flags = ChannelVendorOpcodes;
    return record;
  endfunction

  // ---- Runs of bytes, and the lines that hold them from some lane on

  function automatic bytes_t random_bytes(int length);
    bytes_t bytes;
    bytes.delete();
    for (int i = 0; i < length; i++) bytes.push_back(8'($urandom));
    return bytes;
  endfunction

  function automatic int lines_in(int lane, int length);
    return length == 0 ? 0 : (lane + length + 63) / 64;
  endfunction

  function automatic line_t lanes_in(int lane, int length, int index);
    int first = lane - 64 * index;
    line_t ones = '1;
    if (first + length <= 0) ones = '0;
    else if (first + length < 64) ones = ~(ones << 8 * (first + length));
    return first > 0 ? ones >> 8 * first << 8 * first : ones;
  endfunction

  // Other lanes are random.
  function automatic line_t line_of(bytes_t bytes, int lane, int index);
    line_t line;
    for (int i = 0; i < 64; i++) begin
      int at = 64 * index + i - lane;
      line[8*i+:8] = at >= 0 && at < bytes.size() ? bytes[at] : 8'($urandom);
    end
    return line;
  endfunction
endpackage
