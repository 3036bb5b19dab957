// The card as a board with one Ethernet port holds it: with a clock that counts, memory on the
// chip, and the PCIe shell's three BARs. Nothing uses its AXI port for loads and stores.
module board_card
  import nic_port_pkg::*;
  import nic_memory_pkg::*;
  import nic_platform_pkg::*;
  import pcie_pkg::*;
#(
    parameter int unsigned MemoryOrder = 23
) (
    input logic clk_i,
    input logic rst_i,

    input  logic             mmio_valid_i,
    output logic             mmio_ready_o,
    input  mmio_request_t    mmio_i,
    output logic             mmio_read_valid_o,
    output logic [63:0]      mmio_read_o,
    input  logic             aperture_valid_i,
    output logic             aperture_ready_o,
    input  aperture_access_t aperture_i,
    output logic             aperture_read_valid_o,
    output logic [63:0]      aperture_read_o,

    output logic            dma_valid_o,
    input  logic            dma_ready_i,
    output dma_request_t    dma_o,
    input  logic            completion_valid_i,
    input  dma_completion_t completion_i,

    output logic        tx_valid_o,
    input  logic        tx_ready_i,
    output frame_beat_t tx_o,
    input  logic        rx_valid_i,
    output logic        rx_ready_o,
    input  frame_beat_t rx_i
);
  logic [63:0] now_q;
  always_ff @(posedge clk_i) now_q <= rst_i ? '0 : now_q + 1'b1;

  logic bar_valid, bar_ready, bar_answer_valid, window_valid, window_read_valid;
  bar_request_t bar;
  bar_answer_t bar_answer;
  window_access_t window;

  board_apertures u_apertures (
      .clk_i,
      .valid_i(aperture_valid_i),
      .ready_o(aperture_ready_o),
      .access_i(aperture_i),
      .read_valid_o(aperture_read_valid_o),
      .read_o(aperture_read_o),
      .bar_valid_o(bar_valid),
      .bar_ready_i(bar_ready),
      .bar_o(bar),
      .bar_answer_valid_i(bar_answer_valid),
      .bar_answer_i(bar_answer),
      .window_valid_o(window_valid),
      .window_o(window),
      .window_read_valid_i(window_read_valid)
  );

  memory_pages_t pages;
  to_memory_t to_memory;
  from_memory_t from_memory;

  board_ram #(
      .Order(MemoryOrder)
  ) u_ram (
      .clk_i,
      .rst_i,
      .pages_o (pages),
      .memory_i(to_memory),
      .memory_o(from_memory)
  );

  // Only a simulator stops the clock of an idle card.
  /* verilator lint_off PINCONNECTEMPTY */
  nic_card u_card (
      .*,
      .now_i(now_q),
      .idle_o(),
      .timer_armed_o(),
      .timer_due_o(),
      .memory_pages_i(pages),
      .memory_o(to_memory),
      .memory_i(from_memory),
      .bar_valid_i(bar_valid),
      .bar_ready_o(bar_ready),
      .bar_i(bar),
      .bar_answer_valid_o(bar_answer_valid),
      .bar_answer_o(bar_answer),
      .window_valid_i(window_valid),
      .window_i(window),
      .window_read_valid_o(window_read_valid),
      .load_store_i('0),
      .load_store_o(),
      .link_up_i(2'b01),
      .tx1_valid_o(),
      .tx1_ready_i(1'b1),
      .tx1_o(),
      .rx1_valid_i(1'b0),
      .rx1_ready_o(),
      .rx1_i('0)
  );
  /* verilator lint_on PINCONNECTEMPTY */
endmodule
