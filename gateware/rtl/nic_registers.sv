// The BAR: hands doorbells on, and keeps the settings, the record and the counters. A read is
// answered in the next cycle.
module nic_registers
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_requester_pkg::*;
(
    input logic        clk_i,
    input logic        rst_i,
    input logic [63:0] now_i,

    input  logic                 mmio_valid_i,
    output logic                 mmio_ready_o,
    input  mmio_request_t        mmio_i,
    output logic                 mmio_read_valid_o,
    output logic          [63:0] mmio_read_o,

    output logic      doorbell_valid_o,
    input  logic      doorbell_ready_i,
    output doorbell_t doorbell_o,
    output logic      arm_valid_o,
    input  logic      arm_ready_i,
    output arm_t      arm_o,

    output settings_t         settings_o,
    output logic              command_valid_o,
    output logic      [63:0]  command_o,
    output logic      [255:0] record_o,
    input  logic              command_busy_i,
    input  logic              report_valid_i,
    input  logic      [255:0] report_i,

    input logic [15:0] ports_i,  // the ABI's state of each

    input  events_t events_i,
    input  events_t more_events_i,
    output logic    idle_o
);
  // ---- Doorbell pages
  logic [63:0] value;
  logic [11:0] offset;
  logic [9:0] page;
  logic at_doorbell, at_register;

  assign value = mmio_i.data[63:0];
  assign offset = mmio_i.address[11:0];
  assign page = mmio_i.address[21:12];
  assign at_doorbell = mmio_valid_i && mmio_i.write && 32'(mmio_i.address) >= DoorbellPages &&
      32'(page) < Queues;
  assign at_register = 32'(mmio_i.address) < PageBytes;

  assign doorbell_valid_o = at_doorbell &&
      (mmio_i.whole_line ? 32'(offset) >= DoorbellPush : 32'(offset) == DoorbellTail);
  assign doorbell_o = '{
          push: mmio_i.whole_line,
          queue_id: queue_t'(page),
          tail: mmio_i.whole_line ? position_t'(offset[10:6]) : value[15:0],
          line: mmio_i.data
      };

  // Arming is rare, so it waits in a register and stays out of the bus's ready signal.
  logic arms;
  assign arms = at_doorbell && !mmio_i.whole_line && 32'(offset) == DoorbellArm;
  assign mmio_ready_o = (!doorbell_valid_o || doorbell_ready_i) && !(arms && arm_valid_o);

  always_ff @(posedge clk_i) begin
    if (arm_ready_i) arm_valid_o <= 1'b0;
    if (arms && !arm_valid_o) begin
      arm_valid_o <= 1'b1;
      arm_o <= '{queue_id: queue_t'(page), seen: value[31:0]};
    end
    if (rst_i) arm_valid_o <= 1'b0;
  end

  // ---- Writes
  logic writes, in_record;

  assign writes = mmio_valid_i && mmio_i.write && !mmio_i.whole_line && at_register;
  assign in_record = 32'(offset) >= RegRecord && 32'(offset) < RegRecord + 32;
  assign command_valid_o = writes && 32'(offset) == RegCommand;
  assign command_o = value;

  always_ff @(posedge clk_i) begin
    if (writes) begin
      unique case (32'(offset))
        RegMac: settings_o.mac <= value[47:0];
        RegIp: settings_o.ip <= value[31:0];
        RegMtuOrder: begin
          if (value >= 64'd8 && value <= 64'd12) begin
            settings_o.mtu_order <= value[3:0];
            settings_o.mtu <= length_t'(1) << value[3:0];
          end
        end
        RegTickCycles: settings_o.tick_cycles <= value[31:0];
        RegGiveUpTicks: settings_o.give_up_ticks <= value[63:16] == '0 ? value[15:0] : '1;
        RegNetwork: settings_o.network <= nic_options_pkg::HasCongestion ? value[2:0] : '0;
        default: if (in_record) record_o[64*offset[4:3]+:64] <= value;
      endcase
    end
    if (report_valid_i) record_o <= report_i;
    if (rst_i) begin
      settings_o <= '{
          mac: '0,
          ip: '0,
          mtu_order: 4'd12,
          mtu: 13'd4096,
          tick_cycles: 32'd4096,
          give_up_ticks: '1,
          network: '0
      };
      record_o <= '0;
    end
  end

  // ---- Counters
  logic [47:0] counters_q[CounterCount];
  events_t events_q, more_q;

  always_ff @(posedge clk_i) {events_q, more_q} <= rst_i ? '0 : {events_i, more_events_i};

  for (genvar i = 0; i < CounterCount; i++) begin : gen_counter
    always_ff @(posedge clk_i) begin
      if (rst_i) counters_q[i] <= '0;
      else if (events_q[i] || more_q[i]) begin
        counters_q[i] <= counters_q[i] + (events_q[i] && more_q[i] ? 48'd2 : 48'd1);
      end
    end
  end

  // ---- Reads
  localparam int unsigned CounterBits = $clog2(CounterCount);

  always_ff @(posedge clk_i) begin
    mmio_read_valid_o <= mmio_valid_i && !mmio_i.write && !rst_i;
    if (mmio_valid_i && !mmio_i.write) begin
      unique case (32'(offset))
        RegIdentity: mmio_read_o <= {AbiVersion, Magic};
        RegQueues: mmio_read_o <= 64'(Queues);
        RegChannels: mmio_read_o <= 64'(Channels);
        RegRegions: mmio_read_o <= 64'(Regions);
        RegStateBytes: mmio_read_o <= 64'(nic_state_pkg::StateBytes);
        RegTime: mmio_read_o <= now_i;
        RegOptions: mmio_read_o <= 64'(nic_options_pkg::Options);
        RegMac: mmio_read_o <= 64'(settings_o.mac);
        RegIp: mmio_read_o <= 64'(settings_o.ip);
        RegMtuOrder: mmio_read_o <= 64'(settings_o.mtu_order);
        RegTickCycles: mmio_read_o <= 64'(settings_o.tick_cycles);
        RegGiveUpTicks: mmio_read_o <= 64'(settings_o.give_up_ticks);
        RegNetwork: mmio_read_o <= 64'(settings_o.network);
        RegPorts: mmio_read_o <= 64'(ports_i);
        RegCommand: mmio_read_o <= 64'(command_busy_i);
        default: begin
          mmio_read_o <= in_record ? record_o[64*offset[4:3]+:64] : '0;
          if (32'(offset) >= RegCounters && 32'(offset) < RegCounters + 8 * CounterCount) begin
            mmio_read_o <= 64'(counters_q[CounterBits'((32'(offset) - RegCounters) / 8)]);
          end
        end
      endcase
      if (!at_register) mmio_read_o <= '0;
    end
  end

  assign idle_o = !arm_valid_o && (events_q | more_q) == '0 && !mmio_read_valid_o;
endmodule
