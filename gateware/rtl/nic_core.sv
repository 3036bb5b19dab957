// The Strata NIC's RDMA engine, without its PCIe and MAC shells. docs/card.md follows an operation
// through it, and nic_port_pkg gives the rules of its ports.
module nic_core
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
  import nic_requester_pkg::*;
(
    input logic clk_i,
    input logic rst_i,  // synchronous; the tables are cleared afterwards

    // While idle, nothing happens until an input is valid or the timer is due, so the clock may
    // stop and the time may jump.
    input  logic [63:0] now_i,
    output logic        idle_o,
    output logic        timer_armed_o,
    output logic [63:0] timer_due_o,

    input  logic                 mmio_valid_i,
    output logic                 mmio_ready_o,
    input  mmio_request_t        mmio_i,
    output logic                 mmio_read_valid_o,
    output logic          [63:0] mmio_read_o,

    output logic            dma_valid_o,
    input  logic            dma_ready_i,
    output dma_request_t    dma_o,
    input  logic            completion_valid_i,
    input  dma_completion_t completion_i,
    input  logic            landed_i,  // whatever follows the DMA port holds no write back

    input  logic            direct_valid_i,
    output logic            direct_ready_o,
    input  direct_request_t direct_i,
    output logic            verdict_valid_o,
    output direct_verdict_t verdict_o,
    output logic            result_valid_o,
    output direct_result_t  result_o,

    output logic        tx_valid_o,
    input  logic        tx_ready_i,
    output frame_beat_t tx_o,
    input  logic        rx_valid_i,
    output logic        rx_ready_o,
    input  frame_beat_t rx_i,
    input  logic        rx_withdrawn_i,  // a cycle after each beat of a frame that is another's

    // Frames for both ports leave in that one stream, for nic_ports to share out.
    output logic          tx_port_o,
    input  logic          rx1_valid_i,
    output logic          rx1_ready_o,
    input  frame_beat_t   rx1_i,
    output port_control_t port_control_o,
    input  port_state_t   ports_i       [2],

    input events_t option_events_i  // for the counters, from logic outside the core
);
  function automatic logic is_power_of_two(int size, int least, int most);
    return size >= least && size <= most && size == 2 ** $clog2(size);
  endfunction

  if (!is_power_of_two(Queues, 2, 1024) || !is_power_of_two(Channels, 2, 16384) ||
      !is_power_of_two(Regions, 2, 65536) || !is_power_of_two(Slots, 2, 65536) ||
      !is_power_of_two(Window, 2, 4096)) begin : gen_bad_size
    $error("each size in nic_pkg must be a power of two within the limits above");
  end

  // ---- The host
  setup_t setup;
  settings_t settings;
  doorbell_t doorbell;
  arm_t arm;
  events_t events, more_events;
  logic [1:0][7:0] port_states;
  queue_report_t queue_report;
  channel_report_t channel_report;
  logic [63:0] command;
  logic [255:0] record, inspection;
  logic doorbell_valid, doorbell_ready, arm_valid, arm_ready, command_valid, command_busy;
  logic inspection_valid, pause, quiet, registers_idle;

  nic_registers u_registers (
      .clk_i,
      .rst_i,
      .now_i,
      .mmio_valid_i,
      .mmio_ready_o,
      .mmio_i,
      .mmio_read_valid_o,
      .mmio_read_o,
      .doorbell_valid_o(doorbell_valid),
      .doorbell_ready_i(doorbell_ready),
      .doorbell_o(doorbell),
      .arm_valid_o(arm_valid),
      .arm_ready_i(arm_ready),
      .arm_o(arm),
      .settings_o(settings),
      .command_valid_o(command_valid),
      .command_o(command),
      .record_o(record),
      .command_busy_i(command_busy),
      .report_valid_i(inspection_valid),
      .report_i(inspection),
      .ports_i(port_states),
      .events_i(events),
      .more_events_i(more_events),
      .idle_o(registers_idle)
  );

  nic_commands u_commands (
      .clk_i,
      .rst_i,
      .valid_i(command_valid),
      .command_i(command),
      .record_i(record),
      .busy_o(command_busy),
      .setup_o(setup),
      .pause_o(pause),
      .quiet_i(quiet),
      .queue_i(queue_report),
      .channel_i(channel_report),
      .report_valid_o(inspection_valid),
      .report_o(inspection)
  );

  // ---- The bus
  logic [7:0] read_valid, read_ready;
  logic [2:0] write_valid, write_ready;
  read_request_t reads[8], requester_reads[4], responder_reads[4];
  dma_request_t writes[3], requester_writes[2];
  events_t mux_events;
  logic mux_idle;

  for (genvar i = 0; i < 4; i++) begin : gen_reads
    assign reads[i]   = requester_reads[i];
    assign reads[4+i] = responder_reads[i];
  end
  assign writes[0] = requester_writes[0];
  assign writes[1] = requester_writes[1];

  nic_dma_mux u_dma (
      .clk_i,
      .rst_i,
      .read_valid_i(read_valid),
      .read_ready_o(read_ready),
      .read_i(reads),
      .write_valid_i(write_valid),
      .write_ready_o(write_ready),
      .write_i(writes),
      .valid_o(dma_valid_o),
      .ready_i(dma_ready_i),
      .dma_o,
      .events_o(mux_events),
      .idle_o(mux_idle)
  );

  // ---- The wire
  logic [1:0] out_valid, out_ready, out_line_valid, out_line_ready;
  logic [1:0] in_valid, in_ready, in_line_valid, in_line_ready;
  outgoing_t out[2];
  read_line_t out_lines[2];
  incoming_t in[2];
  line_t in_lines[2];
  logic [1:0] spoilt_valid;
  spoilt_t spoilt;
  route_t route;
  events_t link_events;
  logic link_quiet, link_idle;
  booking_t bookings[2];
  traffic_t traffic;
  frame_beat_t arriving[2];
  logic [1:0] crowded;

  assign arriving[0] = rx_i;
  assign arriving[1] = rx1_i;
  assign port_control_o = '{
          mac: settings.mac,
          sends_pauses: |(settings.network & NetworkSendPauses),
          obeys_pauses: |(settings.network & NetworkObeyPauses),
          crowded: crowded
      };

  for (genvar i = 0; i < 2; i++) begin : gen_port
    assign port_states[i] = (ports_i[i].up ? PortUp : '0) | (ports_i[i].paused ? PortPaused : '0) |
        (ports_i[i].stuck ? PortStuck : '0);
  end

  nic_link u_link (
      .clk_i,
      .rst_i,
      .setup_i(setup),
      .settings_i(settings),
      .out_valid_i(out_valid),
      .out_ready_o(out_ready),
      .out_i(out),
      .out_line_valid_i(out_line_valid),
      .out_line_ready_o(out_line_ready),
      .out_line_i(out_lines),
      .spoilt_valid_o(spoilt_valid),
      .spoilt_o(spoilt),
      .booking_i(bookings),
      .traffic_o(traffic),
      .in_valid_o(in_valid),
      .in_ready_i(in_ready),
      .in_o(in),
      .in_line_valid_o(in_line_valid),
      .in_line_ready_i(in_line_ready),
      .in_line_o(in_lines),
      .tx_valid_o,
      .tx_ready_i,
      .tx_o,
      .tx_port_o,
      .rx_valid_i({rx1_valid_i, rx_valid_i}),
      .rx_ready_o({rx1_ready_o, rx_ready_o}),
      .rx_i(arriving),
      .rx_withdrawn_i,
      .ports_i,
      .crowded_o(crowded),
      .inspected_o(route),
      .events_o(link_events),
      .more_events_o(more_events),
      .quiet_o(link_quiet),
      .idle_o(link_idle)
  );

  // ---- The two ends of a channel
  channel_report_t sending;
  psn_t expected_psn;
  events_t requester_events, responder_events;
  logic requester_quiet, requester_idle, responder_ready, responder_idle;

  nic_requester u_requester (
      .clk_i,
      .rst_i,
      .setup_i(setup),
      .settings_i(settings),
      .pause_i(pause),
      .now_i,
      .doorbell_valid_i(doorbell_valid),
      .doorbell_ready_o(doorbell_ready),
      .doorbell_i(doorbell),
      .arm_valid_i(arm_valid),
      .arm_ready_o(arm_ready),
      .arm_i(arm),
      .direct_valid_i,
      .direct_ready_o,
      .direct_i,
      .verdict_valid_o,
      .verdict_o,
      .result_valid_o,
      .result_o,
      .out_valid_o(out_valid[0]),
      .out_ready_i(out_ready[0]),
      .out_o(out[0]),
      .out_line_valid_o(out_line_valid[0]),
      .out_line_ready_i(out_line_ready[0]),
      .out_line_o(out_lines[0]),
      .spoilt_valid_i(spoilt_valid[0]),
      .spoilt_i(spoilt),
      .traffic_i(traffic),
      .booking_o(bookings[0]),
      .in_valid_i(in_valid[0]),
      .in_ready_o(in_ready[0]),
      .in_i(in[0]),
      .in_line_valid_i(in_line_valid[0]),
      .in_line_ready_o(in_line_ready[0]),
      .in_line_i(in_lines[0]),
      .request_valid_o(read_valid[3:0]),
      .request_ready_i(read_ready[3:0]),
      .request_o(requester_reads),
      .completion_valid_i,
      .completion_i,
      .dma_valid_o(write_valid[1:0]),
      .dma_ready_i(write_ready[1:0]),
      .dma_o(requester_writes),
      .inspected_queue_o(queue_report),
      .inspected_channel_o(sending),
      .timer_armed_o,
      .timer_due_o,
      .events_o(requester_events),
      .quiet_o(requester_quiet),
      .idle_o(requester_idle)
  );

  assign in_ready[1] = responder_ready && !pause;

  nic_responder u_responder (
      .clk_i,
      .rst_i,
      .setup_i(setup),
      .settings_i(settings),
      .in_valid_i(in_valid[1] && !pause),
      .in_ready_o(responder_ready),
      .in_i(in[1]),
      .in_line_valid_i(in_line_valid[1]),
      .in_line_ready_o(in_line_ready[1]),
      .in_line_i(in_lines[1]),
      .out_valid_o(out_valid[1]),
      .out_ready_i(out_ready[1]),
      .out_o(out[1]),
      .out_line_valid_o(out_line_valid[1]),
      .out_line_ready_i(out_line_ready[1]),
      .out_line_o(out_lines[1]),
      .spoilt_valid_i(spoilt_valid[1]),
      .spoilt_i(spoilt),
      .booking_o(bookings[1]),
      .request_valid_o(read_valid[7:4]),
      .request_ready_i(read_ready[7:4]),
      .request_o(responder_reads),
      .completion_valid_i,
      .completion_i,
      .dma_valid_o(write_valid[2]),
      .dma_ready_i(write_ready[2]),
      .dma_o(writes[2]),
      .inspected_o(expected_psn),
      .events_o(responder_events),
      .idle_o(responder_idle)
  );

  always_comb begin
    channel_report = sending;
    channel_report.peer_ip = route.ip;
    channel_report.peer_qp = 32'(route.qp);
    channel_report.receive_psn = 32'(expected_psn);
    if (route.loopback) channel_report.flags |= ChannelLoopback;
  end

  always_comb begin
    events = mux_events | link_events | requester_events | responder_events | option_events_i;
    events[CounterDmaErrors] = completion_valid_i && completion_i.error;
  end

  assign quiet = requester_quiet && responder_idle && link_quiet && mux_idle && landed_i;
  assign idle_o = requester_idle && responder_idle && link_idle && mux_idle && registers_idle &&
      !command_busy;

  logic unused;
  assign unused = ^route.mac;
endmodule
