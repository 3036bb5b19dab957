// The core and the application both send random DMA to every target, which stall at random, and at
// times for longer than the counts of writes take to wrap. Each request's address holds its source
// and a serial number, and its data is the address of each line. Bytes and the BAR are left to the
// whole-card tests.
module nic_address_switch_tb;
  import nic_abi_pkg::*;
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_memory_pkg::*;

  // The host stops in the last spell, so no later write can set free what a wrap has held.
  localparam int Spell = 1500, Cycles = 22 * Spell;
  localparam int Core = 0, Application = 1, Host = 0, Memory = 1, Target = 2;

  logic clk_i = 1'b0, rst_i = 1'b1, idle_o, core_landed_o;
  logic core_valid_i, core_ready_o, core_completion_valid_o;
  logic application_valid_i, application_ready_o, application_completion_valid_o;
  logic host_valid_o, host_ready_i = 1'b0, host_completion_valid_i = 1'b0;
  logic target_valid_o, target_ready_i = 1'b0;
  logic target_completion_valid_i = 1'b0, target_completion_ready_o;
  dma_request_t core_i, application_i, host_o, target_o;
  dma_completion_t completion_o, host_completion_i, target_completion_i;
  to_memory_t memory_o;
  from_memory_t memory_i = '0;

  nic_address_switch u_dut (
      .memory_pages_i('1),
      .bar_valid_i(1'b0),
      .bar_ready_o(),
      .bar_i('0),
      .bar_answer_valid_o(),
      .bar_answer_o(),
      .register_read_i(1'b0),
      .register_i('0),
      .register_o(),
      .*
  );

  always #1 clk_i = !clk_i;

  int cycle = 0, serial = 0, moved[3] = '{default: 0};
  int begun = 0, landed = 0;  // writes to card memory
  int needs[int];  // by serial number: the writes that had begun before that request
  int cores_last = 0, cores_held = 0, application_moves = 0;
  int pace[5] = '{default: 8};  // of the sources, the host, the responses and the rest, in eighths
  logic writes_only = 1'b0;  // the application writes card memory and does nothing else

  function automatic void check(logic holds, string rule);
    if (!holds) $fatal(1, "in cycle %0d it is not so that %s", cycle, rule);
  endfunction

  function automatic logic goes(int which);
    return $urandom % 8 < pace[which];
  endfunction

  function automatic int serial_of(logic [63:0] address);
    return int'(address[30:10]);
  endfunction

  function automatic int target_of(logic [63:0] address);
    if (HasCardMemory && address[CardMemoryBit]) return Memory;
    return HasApplication && address[ApplicationBit] && address[9] == Core ? Target : Host;
  endfunction

  function automatic int lines_of(dma_request_t request);
    return request.length == 0 ? 1 : request.length / 64;
  endfunction

  // ---- The sources
  dma_request_t offered[2] = '{default: '0}, asked[256];
  dma_request_t expected[8][$];  // by target and source. Verilator needs a power of two here
  logic [1:0] offering = '0, valid = '0;
  logic [255:0] in_use = '0;
  int beats[2] = '{default: 0}, lines_given[256];
  dma_request_t shown[2];

  assign {application_valid_i, core_valid_i} = valid;
  assign core_i = shown[Core];
  assign application_i = shown[Application];

  function automatic void draw(int source);
    dma_request_t request = '0;
    request.tag = source == Core ? $urandom % 64 : 8'h90 + $urandom % 16;
    request.write = in_use[request.tag] || $urandom % 2;
    request.length = 64 * (request.write ? 1 + $urandom % 4 : $urandom % 9);
    serial++;
    request.address = {54'(serial), 1'(source), 9'd0};
    case ($urandom % 3)
      Memory: request.address[CardMemoryBit] = 1'b1;
      Target: request.address[ApplicationBit] = 1'b1;
      default: ;
    endcase
    if (source == Application && writes_only) begin
      {request.write, request.length, request.address[63:62]} = {1'b1, 10'd64, 2'b10};
    end
    offered[source] = request;
    offering[source] = 1'b1;
  endfunction

  function automatic dma_request_t beat_of(int source);
    dma_request_t beat = offered[source];
    beat.last = !beat.write || beats[source] == lines_of(beat) - 1;
    beat.data = beat.address[30:0] + 64 * beats[source];
    return beat;
  endfunction

  function automatic void note_taken(int source, int begun_before);
    dma_request_t beat = beat_of(source);
    int target = target_of(beat.address);
    if (beats[source] == 0) needs[serial_of(beat.address)] = begun_before;
    if (target != Memory || beat.write) expected[2*target+source].push_back(beat);
    if (target == Memory && beat.write && beats[source] == 0) begin
      begun++;
      if (source == Core) cores_last = begun;
    end
    if (source == Core && target == Host && beat.write) cores_held++;
    if (source == Application) application_moves++;
    if (!beat.write) begin
      in_use[beat.tag] = 1'b1;
      asked[beat.tag] = beat;
      lines_given[beat.tag] = 0;
    end
    moved[target]++;
    beats[source] = beat.last ? 0 : beats[source] + 1;
    offering[source] = !beat.last;
  endfunction

  function automatic void check_completion(int source);
    dma_request_t read = asked[completion_o.tag];
    int line = lines_given[completion_o.tag];
    lines_given[completion_o.tag] = line + 1;
    check(in_use[completion_o.tag] && read.address[9] == source, "a completion goes to who asked");
    check(completion_o.last == (line == lines_of(read) - 1) && !completion_o.error &&
          completion_o.line == line, "a read's lines come in order");
    if (read.length != 0) begin
      check(completion_o.data == read.address[30:0] + 64 * line, "a read gets its own data");
    end else if (target_of(read.address) == Memory) begin
      check(landed >= needs[serial_of(read.address)], "a flush follows earlier writes");
    end
    if (completion_o.last) in_use[completion_o.tag] = 1'b0;
  endfunction

  // ---- The targets
  dma_completion_t answers[4][$];
  memory_read_beat_t read_beats[$];
  int bursting[3] = '{default: -1}, addresses = 0, bursts = 0, target_awaits = 0;
  dma_request_t held;
  logic is_held = 1'b0;

  function automatic dma_request_t next_expected(int target, int source);
    dma_request_t beat;
    check(expected[2*target+source].size() > 0, "nothing comes that was not sent");
    check(bursting[target] < 0 || bursting[target] == source, "a write stays whole");
    beat = expected[2*target+source].pop_front();
    bursting[target] = beat.last ? -1 : source;
    return beat;
  endfunction

  function automatic void serve(int target, dma_request_t beat);
    dma_request_t wanted = next_expected(target, beat.address[9]);
    check(beat == wanted, "each source's order is kept");
    if (target == Host && beat.write) begin
      check(landed >= needs[serial_of(beat.address)], "a write to the host follows card memory's");
      if (beat.address[9] == Core) cores_held--;
    end
    for (int i = 0; !beat.write && i < lines_of(beat); i++) begin
      dma_completion_t answer = '0;
      {answer.last, answer.tag, answer.line} = {i == lines_of(beat) - 1, beat.tag, 3'(i)};
      answer.data = beat.address[30:0] + 64 * i;
      answers[target].push_back(answer);
    end
  endfunction

  function automatic void serve_memory();
    if (memory_o.w_valid && memory_i.w_ready) begin
      dma_request_t wanted = next_expected(Memory, memory_o.w.data[9]);
      check(memory_o.w == {wanted.last, {64{1'b1}}, wanted.data}, "a write reaches the memory");
      bursts += memory_o.w.last;
    end
    addresses += memory_o.aw_valid && memory_i.aw_ready;
    if (memory_o.ar_valid && memory_i.ar_ready) begin
      check(landed >= needs[serial_of(memory_o.ar.address)], "a read follows earlier writes");
      for (int i = 0; i <= memory_o.ar.length; i++) begin
        memory_read_beat_t beat = '0;
        {beat.last, beat.id} = {i == memory_o.ar.length, memory_o.ar.id};
        beat.data = memory_o.ar.address + 64 * i;
        read_beats.push_back(beat);
      end
    end
    if (memory_i.r_valid && memory_o.r_ready) void'(read_beats.pop_front());
    landed += memory_i.b_valid;
  endfunction

  // In every other spell, the host or the memory's responses stop.
  function automatic void begin_spell(int spell);
    for (int i = 0; i < 5; i++) pace[i] = $urandom % 2 ? 8 : 1 + $urandom % 8;
    writes_only = spell % 4 == 1;
    if (writes_only) pace = '{8, 8, 0, 8, 8};
    if (spell % 4 == 3) pace[3] = 0;
  endfunction

  always @(posedge clk_i) begin
    automatic logic [1:0] taken = valid & {application_ready_o, core_ready_o};
    automatic int begun_before = begun;
    cycle++;
    rst_i <= cycle < 4;
    if (cycle % Spell == 0) begin_spell(cycle >= Cycles ? 0 : cycle / Spell);
    if (!rst_i) begin
      if (core_landed_o) check(cores_held == 0 && landed >= cores_last, "`landed` is true");
      if (idle_o && !application_valid_i && !core_valid_i) check(landed == begun, "`idle` is true");
      check(!is_held || (host_valid_o && host_o == held), "a request to the host holds still");
      {is_held, held} = {host_valid_o && !host_ready_i, host_o};

      for (int i = 0; i < 2; i++) if (taken[i]) note_taken(i, begun_before);
      if (host_valid_o && host_ready_i) serve(Host, host_o);
      if (target_valid_o && target_ready_i) begin
        serve(Target, target_o);
        // At times it takes no more until DMA of its own has moved.
        if ($urandom % 8 == 0) target_awaits = application_moves + 2;
      end
      if (core_completion_valid_o) check_completion(Core);
      if (application_completion_valid_o) check_completion(Application);
      serve_memory();
      if (host_completion_valid_i) void'(answers[Host].pop_front());
      if (target_completion_valid_i && target_completion_ready_o) begin
        void'(answers[Target].pop_front());
      end

      for (int source = 0; source < (HasApplication ? 2 : 1); source++) begin
        if (!offering[source] && cycle < Cycles) draw(source);
        if (!valid[source] || taken[source]) valid[source] <= offering[source] && goes(source);
        shown[source] <= beat_of(source);
      end
      host_ready_i <= goes(2);
      host_completion_valid_i <= answers[Host].size() > 0 && goes(4);
      if (answers[Host].size() > 0) host_completion_i <= answers[Host][0];
      target_ready_i <= goes(4) && (application_moves >= target_awaits || cycle > Cycles);
      target_completion_valid_i <= answers[Target].size() > 0;
      if (answers[Target].size() > 0) target_completion_i <= answers[Target][0];
      {memory_i.aw_ready, memory_i.w_ready, memory_i.ar_ready} <= {goes(4), goes(4), goes(4)};
      memory_i.b_valid <= landed < addresses && landed < bursts && goes(3);
      memory_i.r_valid <= read_beats.size() > 0;
      if (read_beats.size() > 0) memory_i.r <= read_beats[0];
    end
  end

  int last_moved = 0, quiet = 0;

  always @(negedge clk_i) begin
    automatic int all_moved = moved[Host] + moved[Memory] + moved[Target];
    quiet = all_moved == last_moved ? quiet + 1 : 0;
    last_moved = all_moved;
    if (cycle < Cycles) check(quiet < Spell + 500, "requests keep moving");
    if (cycle == Cycles + 2 * Spell) begin
      for (int i = 0; i < 6; i++) check(expected[i].size() == 0, "every request arrives");
      check(in_use == '0 && offering == '0 && idle_o && core_landed_o, "all is finished");
      check(moved[Host] > 1000 && (moved[Memory] > 1000) == HasCardMemory &&
            (moved[Target] > 500) == HasApplication, "each target that exists is used");
      $display("passed: %0d, %0d and %0d beats", moved[Host], moved[Memory], moved[Target]);
      $finish;
    end
  end
endmodule
