// The card that a board or a simulator holds: the core, and the plain port for frames that are not
// RoCEv2. Its ports and their contract are the core's.
module nic_card
  import nic_port_pkg::*;
  import nic_memory_pkg::*;
  import nic_platform_pkg::*;
(
    input  logic        clk_i,
    input  logic        rst_i,
    input  logic [63:0] now_i,
    output logic        idle_o,
    output logic        timer_armed_o,
    output logic [63:0] timer_due_o,

    input  logic          mmio_valid_i,
    output logic          mmio_ready_o,
    input  mmio_request_t mmio_i,
    output logic          mmio_read_valid_o,
    output logic [63:0]   mmio_read_o,

    output logic            dma_valid_o,
    input  logic            dma_ready_i,
    output dma_request_t    dma_o,
    input  logic            completion_valid_i,
    input  dma_completion_t completion_i,

    // Card memory and its BAR: see nic_memory_pkg. A board that has none ties the inputs to 0.
    input  memory_pages_t memory_pages_i,
    output to_memory_t    memory_o,
    input  from_memory_t  memory_i,
    input  logic          bar_valid_i,
    output logic          bar_ready_o,
    input  bar_request_t  bar_i,
    output logic          bar_answer_valid_o,
    output bar_answer_t   bar_answer_o,

    // The BAR of windows and the AXI port: see nic_platform_pkg. A load in the BAR gives all ones.
    input  logic            window_valid_i,
    input  window_access_t  window_i,
    output logic            window_read_valid_o,
    input  load_store_in_t  load_store_i,
    output load_store_out_t load_store_o,

    output logic        tx_valid_o,
    input  logic        tx_ready_i,
    output frame_beat_t tx_o,
    input  logic        rx_valid_i,
    output logic        rx_ready_o,
    input  frame_beat_t rx_i,

    // Port 1, and each port's carrier, on this clock. A board with one port ties its carrier low.
    input  logic [1:0]  link_up_i,
    output logic        tx1_valid_o,
    input  logic        tx1_ready_i,
    output frame_beat_t tx1_o,
    input  logic        rx1_valid_i,
    output logic        rx1_ready_o,
    input  frame_beat_t rx1_i
);

  logic core_idle, port_idle;
  logic mmio_valid, mmio_ready, mmio_read_valid;
  logic [63:0] mmio_read;
  logic dma_valid, dma_ready;
  dma_request_t dma;
  logic tx_valid, tx_ready, rx_ready, rx_withdrawn, tapped_valid;
  frame_beat_t tx, tapped;

  logic platform_idle, direct_valid, direct_ready, verdict_valid, result_valid;
  logic inner_mmio_valid, inner_mmio_ready, inner_mmio_read_valid;
  logic application_valid, application_ready, application_completion_valid;
  logic target_valid, target_ready, target_completion_valid, target_completion_ready;
  logic [63:0] inner_mmio_read;
  nic_pkg::events_t platform_events;
  direct_request_t direct;
  direct_verdict_t verdict;
  direct_result_t result;
  dma_request_t application, target;
  dma_completion_t target_completion;

  logic switch_idle, core_dma_valid, core_dma_ready, core_completion_valid, core_landed;
  logic [63:0] memory_register;
  dma_request_t core_dma;
  dma_completion_t completion;

  logic outgoing_valid, outgoing_ready, tx_port, is_plain, ports_idle;
  frame_beat_t outgoing, to_macs[2], from_macs[2];
  nic_network_pkg::port_state_t ports[2];
  nic_network_pkg::port_control_t port_control;

  assign idle_o = core_idle && switch_idle && ports_idle && port_idle && platform_idle;

  nic_core u_core (
      .clk_i,
      .rst_i,
      .now_i,
      .idle_o(core_idle),
      .timer_armed_o,
      .timer_due_o,
      .mmio_valid_i(mmio_valid),
      .mmio_ready_o(mmio_ready),
      .mmio_i,
      .mmio_read_valid_o(mmio_read_valid),
      .mmio_read_o(mmio_read),
      .dma_valid_o(core_dma_valid),
      .dma_ready_i(core_dma_ready),
      .dma_o(core_dma),
      .completion_valid_i(core_completion_valid),
      .completion_i(completion),
      .landed_i(core_landed),
      .tx_valid_o(tx_valid),
      .tx_ready_i(tx_ready),
      .tx_o(tx),
      .rx_valid_i,
      .rx_ready_o(rx_ready),
      .rx_i,
      .rx_withdrawn_i(rx_withdrawn),
      .tx_port_o(tx_port),
      .rx1_valid_i,
      .rx1_ready_o,
      .rx1_i,
      .port_control_o(port_control),
      .ports_i(ports),
      .direct_valid_i(direct_valid),
      .direct_ready_o(direct_ready),
      .direct_i(direct),
      .verdict_valid_o(verdict_valid),
      .verdict_o(verdict),
      .result_valid_o(result_valid),
      .result_o(result),
      .option_events_i(platform_events)
  );

  nic_platform u_platform (
      .idle_o(platform_idle),
      .events_o(platform_events),
      .inner_mmio_valid_o(inner_mmio_valid),
      .inner_mmio_ready_i(inner_mmio_ready),
      .inner_mmio_read_valid_i(inner_mmio_read_valid),
      .inner_mmio_read_i(inner_mmio_read),
      .direct_valid_o(direct_valid),
      .direct_ready_i(direct_ready),
      .direct_o(direct),
      .verdict_valid_i(verdict_valid),
      .verdict_i(verdict),
      .result_valid_i(result_valid),
      .result_i(result),
      .sent_valid_i(tx_valid && tx_ready),
      .sent_i(tx),
      .received_valid_i({rx1_valid_i && rx1_ready_o, tapped_valid}),
      .received_i({rx1_i, tapped}),
      .dma_valid_o(application_valid),
      .dma_ready_i(application_ready),
      .dma_o(application),
      .completion_valid_i(application_completion_valid),
      .completion_i(completion),
      .target_valid_i(target_valid),
      .target_ready_o(target_ready),
      .target_i(target),
      .target_completion_valid_o(target_completion_valid),
      .target_completion_ready_i(target_completion_ready),
      .target_completion_o(target_completion),
      .*
  );

  // The core answers a read of card memory's registers with 0, and the value is added to that.
  nic_address_switch u_switch (
      .idle_o(switch_idle),
      .core_valid_i(core_dma_valid),
      .core_ready_o(core_dma_ready),
      .core_i(core_dma),
      .core_completion_valid_o(core_completion_valid),
      .core_landed_o(core_landed),
      .application_valid_i(application_valid),
      .application_ready_o(application_ready),
      .application_i(application),
      .application_completion_valid_o(application_completion_valid),
      .completion_o(completion),
      .host_valid_o(dma_valid),
      .host_ready_i(dma_ready),
      .host_o(dma),
      .host_completion_valid_i(completion_valid_i),
      .host_completion_i(completion_i),
      .target_valid_o(target_valid),
      .target_ready_i(target_ready),
      .target_o(target),
      .target_completion_valid_i(target_completion_valid),
      .target_completion_ready_o(target_completion_ready),
      .target_completion_i(target_completion),
      .register_read_i(mmio_valid && !mmio_i.write),
      .register_i(mmio_i.address),
      .register_o(memory_register),
      .*
  );

  nic_plain_port u_plain_port (
      .idle_o(port_idle),
      .mmio_valid_i(inner_mmio_valid),
      .mmio_ready_o(inner_mmio_ready),
      .mmio_read_valid_o(inner_mmio_read_valid),
      .mmio_read_o(inner_mmio_read),
      .core_mmio_valid_o(mmio_valid),
      .core_mmio_ready_i(mmio_ready),
      .core_mmio_read_valid_i(mmio_read_valid),
      .core_mmio_read_i(mmio_read | memory_register),
      .core_dma_valid_i(dma_valid),
      .core_dma_ready_o(dma_ready),
      .core_dma_i(dma),
      .core_tx_valid_i(tx_valid),
      .core_tx_ready_o(tx_ready),
      .core_tx_i(tx),
      .core_rx_ready_i(rx_ready),
      .core_rx_withdrawn_o(rx_withdrawn),
      .tapped_valid_o(tapped_valid),
      .tapped_o(tapped),
      .tx_valid_o(outgoing_valid),
      .tx_ready_i(outgoing_ready),
      .tx_o(outgoing),
      .tx_is_plain_o(is_plain),
      .*
  );

  assign tx_o = to_macs[0];
  assign tx1_o = to_macs[1];
  assign from_macs[0] = rx_i;
  assign from_macs[1] = rx1_i;

  nic_ports u_ports (
      .clk_i,
      .rst_i,
      .idle_o(ports_idle),
      .control_i(port_control),
      .state_o(ports),
      .valid_i(outgoing_valid),
      .ready_o(outgoing_ready),
      .port_i(tx_port && !is_plain),
      .beat_i(outgoing),
      .link_up_i,
      .tx_valid_o({tx1_valid_o, tx_valid_o}),
      .tx_ready_i({tx1_ready_i, tx_ready_i}),
      .tx_o(to_macs),
      .rx_moves_i({rx1_valid_i && rx1_ready_o, rx_valid_i && rx_ready_o}),
      .rx_i(from_macs)
  );

endmodule
