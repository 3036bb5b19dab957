// A bench for the plain port. It plays the core, the wire, the bus and the kernel, each with random
// stalls, and checks every beat against queues of what must come out.
module nic_plain_port_tb;
  import nic_port_pkg::*;
  import nic_abi_pkg::*;

  localparam logic [47:0] Mac = 48'h0253_4800_0007;
  localparam logic [31:0] Ip = 32'h0a01_0007;
  localparam logic [63:0] NotifyAddress = 64'h1234_5678_9ac0;
  localparam int Slots = 16;

  typedef enum {
    Roce, Stranger,  // for the core
    Broadcast, OtherType, OtherIp, OtherPort, OtherProtocol, Fragment, Options  // for the kernel
  } kind_e;

  logic clk_i = 0, rst_i = 1, idle_o;
  logic mmio_valid_i = 0, mmio_ready_o, mmio_read_valid_o;
  logic core_mmio_valid_o, core_mmio_ready_i, core_mmio_read_valid_i;
  logic [63:0] mmio_read_o, core_mmio_read_i;
  mmio_request_t mmio_i;
  logic dma_valid_o, dma_ready_i, core_dma_valid_i = 0, core_dma_ready_o;
  dma_request_t dma_o, core_dma_i;
  logic tx_valid_o, tx_ready_i, tx_is_plain_o, core_tx_valid_i = 0, core_tx_ready_o;
  logic rx_valid_i = 0, rx_ready_o, core_rx_ready_i, core_rx_withdrawn_o, tapped_valid_o;
  frame_beat_t tx_o, core_tx_i, rx_i, tapped_o;

  nic_plain_port u_port (.*);

  always #1 clk_i = !clk_i;

  int stall_percent = 30, notifications = 0;
  frame_beat_t arriving[$], for_core[$], for_kernel[$], from_kernel[$];
  logic [63:0] answers[$];

  function automatic logic goes();
    return $urandom_range(99) >= stall_percent;
  endfunction

  function automatic line_t noise();
    line_t line;
    for (int i = 0; i < 512; i += 32) line[i+:32] = $urandom;
    return line;
  endfunction

  function automatic void check(logic holds, string what);
    if (!holds) $fatal(1, "not so: %s", what);
  endfunction

  function automatic line_t placed(line_t line, int offset, int bytes, logic [47:0] value);
    for (int i = 0; i < bytes; i++) line[8*(offset+i)+:8] = value[8*(bytes-1-i)+:8];
    return line;
  endfunction

  // Each kind differs from RoCEv2 in one field.
  function automatic line_t first_line(kind_e kind);
    line_t line = noise();
    line = placed(line, 0, 6, kind == Stranger ? Mac + 1 : kind == Broadcast ? '1 : Mac);
    line = placed(line, 12, 2, kind inside {Stranger, Broadcast, OtherType} ? 'h0806 : 'h0800);
    line = placed(line, 14, 1, kind == Options ? 'h46 : 'h45);
    line = placed(line, 20, 2, kind == Fragment ? 48'd1 << $urandom_range(13) : 'h4000);
    line = placed(line, 23, 1, kind == OtherProtocol ? 6 : 17);
    line = placed(line, 30, 4, 48'(Ip) + 48'(kind == OtherIp));
    return placed(line, 36, 2, kind == OtherPort ? 4790 : 4791);
  endfunction

  function automatic frame_beat_t beat_of(int left, line_t data, logic bad);
    return {left <= 64, left <= 64 && bad, 7'(left < 64 ? left : 64), data};
  endfunction

  task automatic arrive(kind_e kind, int length, logic bad, logic to_core, logic to_kernel);
    for (int left = length; left > 0; left -= 64) begin
      frame_beat_t beat = beat_of(left, left == length ? first_line(kind) : noise(), bad);
      arriving.push_back(beat);
      if (to_core) for_core.push_back(beat);
      if (to_kernel) for_kernel.push_back(beat);
    end
  endtask

  // The wire's and the core's ends of the receive path.
  logic core_took = 0;
  frame_beat_t taken_beat;

  always @(posedge clk_i) begin
    if (!rx_valid_i || rx_ready_o) begin
      automatic logic offers = arriving.size() > 0 && goes();
      rx_valid_i <= offers;
      if (offers) rx_i <= arriving[0];
      if (offers) void'(arriving.pop_front());
    end
    core_rx_ready_i <= goes();
    core_took <= rx_valid_i && core_rx_ready_i;
    taken_beat <= rx_i;
    if (!rst_i) begin
      check(core_took || !core_rx_withdrawn_o, "only a beat that was just taken is withdrawn");
      check(tapped_valid_o == (core_took && !core_rx_withdrawn_o), "the tap shows the core's");
      check(rx_ready_o == core_rx_ready_i, "the wire moves with the core");
    end
    if (!rst_i && tapped_valid_o) begin
      check(for_core.size() > 0 && taken_beat == for_core[0], "the core keeps its frames");
      check(tapped_o == taken_beat, "the tap shows the beat");
      void'(for_core.pop_front());
    end
  end

  // The core sends and does DMA without end. A beat that it is not giving up must be the port's.
  logic core_in_frame = 0, port_in_frame = 0, core_in_write = 0, tx_held = 0, dma_held = 0;
  frame_beat_t tx_before;
  dma_request_t dma_before;

  always @(posedge clk_i) if (!rst_i) begin
    check(!tx_held || tx_valid_o && tx_o == tx_before, "a beat holds still");
    check(!tx_valid_o || !tx_ready_i || tx_is_plain_o != core_tx_ready_o,
          "it says whose beat it is");
    tx_held <= tx_valid_o && !tx_ready_i;
    tx_before <= tx_o;
    tx_ready_i <= goes();
    if (from_kernel.size() == 0) check(core_tx_ready_o == tx_ready_i, "the core does not wait");
    if (core_tx_valid_i && core_tx_ready_o) begin
      check(tx_valid_o && tx_ready_i && tx_o == core_tx_i, "the core's beat leaves at once");
      check(!port_in_frame, "the core keeps out of the port's frame");
      core_in_frame <= !tx_o.last;
    end else if (tx_valid_o && tx_ready_i) begin
      check(!core_in_frame, "the port keeps out of the core's frame");
      check(from_kernel.size() > 0 && tx_o == from_kernel[0], "the kernel's frames leave");
      void'(from_kernel.pop_front());
      port_in_frame <= !tx_o.last;
    end
    if (!core_tx_valid_i || core_tx_ready_o) begin
      core_tx_valid_i <= goes();
      core_tx_i <= beat_of($urandom_range(200, 1), noise(), 0);
    end

    check(!dma_held || dma_valid_o && dma_o == dma_before, "a request holds still");
    dma_held <= dma_valid_o && !dma_ready_i;
    dma_before <= dma_o;
    dma_ready_i <= goes();
    if (core_dma_valid_i && core_dma_ready_o) begin
      check(dma_valid_o && dma_ready_i && dma_o == core_dma_i, "the core's DMA leaves at once");
      core_in_write <= dma_o.write && !dma_o.last;
    end else if (dma_valid_o && dma_ready_i) begin
      check(!core_in_write, "the port keeps out of the core's write");
      check(dma_o == {3'b111, 8'd0, 10'd8, NotifyAddress, 512'd1}, "it is a notification");
      notifications <= notifications + 1;
    end
    if (!core_dma_valid_i || core_dma_ready_o) begin
      core_dma_valid_i <= goes();
      core_dma_i <= {3'($urandom), 82'(noise()), noise()};
    end
  end

  // The core answers a read with the complement of its address, after one cycle or two.
  logic late_valid = 0, taken = 0;
  logic [63:0] late;

  always @(posedge clk_i) begin
    automatic logic reads = core_mmio_valid_o && core_mmio_ready_i && !mmio_i.write;
    automatic logic is_late = late_valid || $urandom_range(1) == 0;
    core_mmio_ready_i <= goes();
    core_mmio_read_valid_i <= late_valid || reads && !is_late;
    core_mmio_read_i <= late_valid ? late : ~64'(mmio_i.address);
    late_valid <= reads && is_late;
    late <= ~64'(mmio_i.address);
    taken <= mmio_valid_i && mmio_ready_o;
    if (!rst_i && mmio_read_valid_o) answers.push_back(mmio_read_o);
    if (core_mmio_valid_o) check(mmio_i.address[22:11] != 1, "the core sees no PLAIN register");
  end

  task automatic cycles(int count);
    repeat (count) @(negedge clk_i);
  endtask

  task automatic access(logic is_write, int unsigned address, logic [63:0] value);
    mmio_i = {is_write, 1'b0, 23'(address), 448'd0, value};
    mmio_valid_i = 1;
    cycles(1);
    while (!taken) cycles(1);
    mmio_valid_i = 0;
  endtask

  task automatic write(int unsigned address, logic [63:0] value);
    access(1, address, value);
  endtask

  // Reads of the core's registers crowd in on both sides.
  task automatic expect_read(int unsigned address, logic [63:0] value, string what);
    access(0, RegTime, 0);
    access(0, address, 0);
    access(0, DoorbellPages + address, 0);
    cycles(3);
    check(answers.size() == 3 && answers[1] == value, what);
    check(~answers[0] == 64'(RegTime) && ~answers[2] == 64'(DoorbellPages) + 64'(address), "order");
    answers.delete();
  endtask

  task automatic settle();
    while (arriving.size() + for_core.size() + from_kernel.size() > 0 || rx_valid_i || !idle_o)
      cycles(1);
  endtask

  task automatic read_every_frame();
    int offset = 0;
    while (for_kernel.size() > 0) begin
      frame_beat_t beat = for_kernel.pop_front();
      for (int i = 0; i < 64; i += 8) begin
        expect_read(PlainFrame + offset + i, beat.data[8*i+:64], "the kernel gets its frames");
      end
      offset += int'(beat.bytes);
      if (beat.last) begin
        expect_read(PlainReceive, 64'(offset), "the length is right");
        write(PlainReceive, 0);
        offset = 0;
      end
    end
    write(PlainReceive, 0);
    expect_read(PlainReceive, 0, "no other frame waits");
    expect_read(PlainFrame, 0, "no old frame shows");
  endtask

  task automatic send(int length);
    for (int left = length; left > 0; left -= 64) begin
      line_t line = noise();
      for (int i = 0; i < 64; i += 8) write(PlainFrame + length - left + i, line[8*i+:64]);
      from_kernel.push_back(beat_of(left, line, 0));
    end
    write(PlainSend, 64'(length));
    write(PlainFrame, '1);  // too late to change the frame
    write(DoorbellPages + PlainSend, 64);  // not the port's
  endtask

  function automatic int any_length();
    int edges[6] = '{60, 64, 65, PlainFrameBytes, PlainFrameBytes + 1, 4200};
    return $urandom_range(3) == 0 ? edges[$urandom_range(5)] : $urandom_range(1600, 42);
  endfunction

  int drops = 0;

  // The kernel reads nothing until a burst is over, so it is known which frames find room.
  task automatic round(logic enabled, logic armed);
    int stored = 0, notified = notifications;
    write(PlainEnable, 64'(enabled));
    if (armed) write(PlainArm, 0);
    cycles(2);
    repeat ($urandom_range(40)) begin
      kind_e kind = kind_e'($urandom_range(Options));
      int length = any_length();
      logic bad = $urandom_range(9) == 0;
      logic to_core = !enabled || kind inside {Roce, Stranger};
      logic fits = !to_core && !bad && length <= PlainFrameBytes && stored < Slots;
      arrive(kind, length, bad, to_core, fits);
      stored += int'(fits);
      drops += int'(!to_core && !fits);
    end
    send($urandom_range(PlainFrameBytes, 1));
    settle();
    check(notifications == notified + int'(armed && stored > 0), "it notifies once if armed");
    if (!armed) write(PlainArm, 0);
    settle();
    check(notifications == notified + int'(stored > 0), "arming late notifies too");
    expect_read(PlainDrops, 64'(drops), "drops are counted");
    write(PlainSend, $urandom_range(1) == 0 ? 0 : 64'(PlainFrameBytes) + 1);
    expect_read(PlainSend, 0, "a wrong length sends nothing");
    if ($urandom_range(3) > 0) read_every_frame();
    write(PlainEnable, 0);
    for_kernel.delete();
    expect_read(PlainEnable, 0, "it is disabled");
    expect_read(PlainReceive, 0, "disabling empties it");
  endtask

  initial begin
    cycles(3);
    rst_i = 0;
    arrive(Broadcast, 60, 0, 1, 0);
    settle();
    write(RegMac, 64'(Mac));
    write(RegIp, 64'(Ip));
    write(PlainNotify, NotifyAddress);
    for (int i = 0; i < 60; i++) begin
      stall_percent = 40 * (i % 3);
      round(i % 7 > 0, $urandom_range(1) == 0);
    end
    check(drops > 50 && notifications > 25, "the rounds reached every case");
    $display("passed: %0d drops, %0d notifications", drops, notifications);
    $finish;
  end

  initial #20_000_000 $fatal(1, "stuck");

endmodule
