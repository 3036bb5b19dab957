// Reads and writes all over the BAR, against a map of what each offset should hold. Between those
// rounds come events to count, and a report for the record.
module nic_registers_tb
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  logic rst_i, mmio_valid_i, mmio_ready_o, mmio_read_valid_o, doorbell_valid_o, doorbell_ready_i;
  logic arm_valid_o, arm_ready_i, command_valid_o, command_busy_i, report_valid_i, idle_o, happens;
  logic [63:0] now_i, mmio_read_o, command_o;
  logic [255:0] record_o, report_i;
  mmio_request_t mmio_i;
  doorbell_t doorbell_o;
  arm_t arm_o;
  settings_t settings_o;
  events_t events_i, more_events_i, events;
  logic [15:0] ports_i = 16'h0703;

  nic_registers u_dut (.*);
  tb_run #(.LeastSeen(1000)) u_run (clk_i, rst_i, idle_o, '0);
  tb_source #(mmio_request_t) u_in (clk_i, mmio_valid_i, mmio_ready_o, mmio_i);
  tb_source #(events_t) u_events (clk_i, happens, 1'b1, events);
  tb_source #(logic [255:0]) u_reports (clk_i, report_valid_i, 1'b1, report_i);
  tb_scoreboard #(logic [63:0]) u_reads (clk_i, mmio_read_valid_o, mmio_read_o);
  tb_scoreboard #(logic [63:0]) u_commands (clk_i, command_valid_o, command_o);
  tb_sink #(doorbell_t) u_doorbells (clk_i, doorbell_valid_o, doorbell_ready_i, doorbell_o);
  tb_sink #(arm_t) u_arms (clk_i, arm_valid_o, arm_ready_i, arm_o);

  assign events_i = happens ? events : '0;

  assign more_events_i = events_i >> 1;

  logic [63:0] words[PageBytes/8] = '{default: '0};

  function automatic void write_register(int offset, logic [63:0] value);
    case (offset) inside
      RegMac: words[offset/8] = value % (64'd1 << 48);
      RegIp, RegTickCycles: words[offset/8] = value % (64'd1 << 32);
      RegMtuOrder: if (value >= 8 && value <= 12) words[offset/8] = value;
      RegGiveUpTicks: words[offset/8] = value < 65535 ? value : 65535;
      RegNetwork: words[offset/8] = value % 8;
      RegCommand: u_commands.want(value);
      [RegRecord : RegRecord + 24]: words[offset/8] = value;
      default: ;
    endcase
  endfunction

  function automatic void write_doorbell(queue_t queue, int offset, mmio_request_t access);
    if (access.whole_line) begin
      u_doorbells.want({1'b1, queue, 16'((offset - DoorbellPush) / 64), access.data});
    end else if (offset == DoorbellTail) begin
      u_doorbells.want({1'b0, queue, access.data[15:0], 512'd0}, '1 << 512);
    end else if (offset == DoorbellArm) begin
      u_arms.want({queue, access.data[31:0]});
    end
  endfunction

  function automatic void add_access();
    mmio_request_t access = mmio_request_t'(noise());
    int way = pick(0, 9), queue = pick(0, Queues);
    int page = way < 6 ? 0 : way < 7 ? 1 << pick(0, 9) : DoorbellPages / PageBytes + queue;
    int offset = 8 * (way >= 7 && !one_in(4) ? 8 * pick(0, 1) : pick(0, 1) == 0 ? pick(0, 20) :
                      pick(0, one_in(4) ? 511 : 64));
    access.whole_line = one_in(3) && way >= 7 && access.write;
    if (access.whole_line) offset = DoorbellPush + 64 * pick(0, DoorbellPushLines - 1);
    if (one_in(2)) access.data[63:0] = 64'(pick(6, 14)) + (64'(one_in(4)) << pick(4, 63));
    access.address = 23'(page * PageBytes + offset);
    u_in.put(access);
    if (!access.write) u_reads.want(page == 0 ? words[offset/8] : '0);
    else if (page == 0) write_register(offset, access.data[63:0]);
    else if (way >= 7 && queue < Queues) write_doorbell(queue_t'(queue), offset, access);
  endfunction

  function automatic void add_happenings();
    logic [255:0] report = 256'(noise());
    u_reports.put(report);
    for (int i = 0; i < 4; i++) words[RegRecord/8+i] = report[64*i+:64];
    repeat (100) begin
      events_t some = events_t'($urandom);
      u_events.put(some);
      for (int i = 0; i < CounterCount; i++) begin
        words[RegCounters/8+i] += 64'(some[i]) + 64'(1'(some >> i + 1));
      end
    end
  endfunction

  always @(posedge clk_i) begin
    if (resetting) begin
      words[RegIdentity/8] = 64'h1_4349_4e53;
      words[RegQueues/8] = 64'(Queues);
      words[RegOptions/8] = 64'(nic_options_pkg::Options);
      words[RegChannels/8] = 64'(Channels);
      words[RegRegions/8] = 64'(Regions);
      words[RegStateBytes/8] = 64'(nic_state_pkg::StateBytes);
      words[RegPorts/8] = 64'(ports_i);
      words[RegMtuOrder/8] = 12;
      words[RegTickCycles/8] = 4096;
      words[RegGiveUpTicks/8] = 65535;
    end
    if (begins) begin
      words[RegTime/8] = {$urandom, $urandom};
      words[RegCommand/8] = 64'(round % 4 == 1);
      now_i <= words[RegTime/8];
      command_busy_i <= words[RegCommand/8][0];
      if (round % 2 == 0) add_happenings();
      else repeat (800) add_access();
    end
    if (settled) begin
      check(settings_o == {
            words[RegMac/8][47:0], words[RegIp/8][31:0], words[RegMtuOrder/8][3:0],
            13'd1 << words[RegMtuOrder/8], words[RegTickCycles/8][31:0],
            words[RegGiveUpTicks/8][15:0], words[RegNetwork/8][2:0]
            }, "the settings are what the registers hold");
      for (int i = 0; i < 4; i++) begin
        check(record_o[64*i+:64] == words[RegRecord/8+i], "the record is what the registers hold");
      end
    end
  end
endmodule
