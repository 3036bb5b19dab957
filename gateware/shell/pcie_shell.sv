// Joins the core's register and DMA ports to the UltraScale+ integrated block for PCI Express, on
// the block's 250 MHz user clock. docs/card-board.md says how the block must be set up.
//
//   registers:    CQ -> completer -> core, msix or apertures;  completer -> CC, after a fence
//   writes:       core -> dma_queue -> rq_packer -> RQ
//   reads:        core -> dma_queue -> read_issuer -> rq_packer -> RQ
//   completions:  RC -> rc_parser -> tags -> core
module pcie_shell
  import nic_port_pkg::*;
  import pcie_pkg::*;
#(
    parameter int unsigned CompletionHeaders = 256,  // that the block's receive buffer holds
    parameter int unsigned TickOrder = 21  // a read times out after 2 to 3 times 2^this cycles
) (
    input logic clk_i,
    input logic rst_i,

    input  logic             cq_valid_i,
    output logic             cq_ready_o,
    input  cq_beat_t         cq_i,
    output logic             cq_credit_o,    // for one more non-posted request
    output logic             cc_valid_o,
    input  logic             cc_ready_i,
    output cc_beat_t         cc_o,
    output logic             rq_valid_o,
    input  logic             rq_ready_i,
    output rq_beat_t         rq_o,
    input  rq_report_t [1:0] rq_reports_i,
    input  logic [3:0]       rq_credit_i,    // the link's, for non-posted headers
    input  logic             rc_valid_i,
    output logic             rc_ready_o,
    input  rc_beat_t         rc_i,

    input  block_status_t status_i,
    output logic          config_read_o,
    output logic [9:0]    config_address_o,
    input  logic          config_done_i,
    input  logic [31:0]   config_data_i,

    output logic             aperture_valid_o,
    input  logic             aperture_ready_i,
    output aperture_access_t aperture_o,
    input  logic             aperture_read_valid_i,
    input  logic [63:0]      aperture_read_i,

    output logic            mmio_valid_o,
    input  logic            mmio_ready_i,
    output mmio_request_t   mmio_o,
    input  logic            mmio_read_valid_i,
    input  logic [63:0]     mmio_read_i,
    input  logic            dma_valid_i,
    output logic            dma_ready_o,
    input  dma_request_t    dma_i,
    output logic            completion_valid_o,
    output dma_completion_t completion_o
);
  block_status_t status_q;
  logic extended_tags;

  always_ff @(posedge clk_i) status_q <= status_i;

  pcie_config u_config (
      .clk_i,
      .rst_i,
      .read_o(config_read_o),
      .address_o(config_address_o),
      .done_i(config_done_i),
      .data_i(config_data_i),
      .extended_tags_o(extended_tags)
  );

  logic fence_valid, fence_ready, fence_passed, notify;
  logic [1:0] msix_write_halves;
  logic [63:0] msix_word;

  pcie_completer u_completer (
      .*,
      .msix_write_halves_o(msix_write_halves),
      .msix_word_i(msix_word),
      .fence_valid_o(fence_valid),
      .fence_ready_i(fence_ready),
      .fence_passed_i(fence_passed)
  );

  // Interrupts go first, then reads, then writes. None can starve another, because all stem from
  // the core's one stream, which stops when any of them waits for long.
  logic interrupt_valid, read_packet_valid, write_valid, packer_ready;
  packet_t interrupt, read_packet, write;

  pcie_msix u_msix (
      .clk_i,
      .rst_i,
      .enabled_i(status_q.msix_enabled),
      .allowed_i(status_q.bus_master && !status_q.msix_masked),
      .address_i(mmio_o.address[22:3]),
      .write_halves_i(msix_write_halves),
      .word_i(mmio_o.data[63:0]),
      .word_o(msix_word),
      .notify_i(notify),
      .packet_valid_o(interrupt_valid),
      .packet_ready_i(packer_ready),
      .packet_o(interrupt)
  );

  logic store, ring_room, read_valid, read_ready;
  read_t read;

  pcie_dma_queue u_dma_queue (
      .clk_i,
      .rst_i,
      .small_payload_i(status_q.max_payload == 0),
      .dma_valid_i,
      .dma_ready_o,
      .dma_i,
      .fence_valid_i(fence_valid),
      .fence_ready_o(fence_ready),
      .store_o(store),
      .ring_room_i(ring_room),
      .packet_valid_o(write_valid),
      .packet_ready_i(packer_ready && !interrupt_valid && !read_packet_valid),
      .packet_o(write),
      .notify_o(notify),
      .read_valid_o(read_valid),
      .read_ready_i(read_ready),
      .read_o(read)
  );

  logic rest_valid, tag_valid, exhausted, claim, refuse, has_credit, read_sent, read_dropped;
  read_t rest;
  tag_t tag;
  tag_record_t record;

  pcie_read_credit u_read_credit (
      .clk_i,
      .rst_i,
      .credit_i (rq_credit_i),
      .issued_i (claim),
      .sent_i   (read_sent),
      .dropped_i(read_dropped),
      .allowed_o(has_credit)
  );

  pcie_read_issuer u_read_issuer (
      .clk_i,
      .rst_i,
      .bus_master_i(status_q.bus_master),
      .max_read_i(status_q.max_read),
      .has_credit_i(has_credit),
      .read_valid_i(read_valid),
      .read_ready_o(read_ready),
      .read_i(read),
      .rest_valid_i(rest_valid),
      .rest_i(rest),
      .tag_valid_i(tag_valid),
      .tag_i(tag),
      .exhausted_i(exhausted),
      .claim_o(claim),
      .refuse_o(refuse),
      .record_o(record),
      .packet_valid_o(read_packet_valid),
      .packet_ready_i(packer_ready && !interrupt_valid),
      .packet_o(read_packet)
  );

  logic write_packed, fence_packed;

  pcie_rq_packer u_rq_packer (
      .clk_i,
      .rst_i,
      .bus_master_i(status_q.bus_master),
      .store_i(store),
      .line_i(dma_i.data),
      .ring_room_o(ring_room),
      .packet_valid_i(interrupt_valid || read_packet_valid || write_valid),
      .packet_ready_o(packer_ready),
      .packet_i(interrupt_valid ? interrupt : read_packet_valid ? read_packet : write),
      .rq_valid_o,
      .rq_ready_i,
      .rq_o,
      .read_sent_o(read_sent),
      .read_dropped_o(read_dropped),
      .write_o(write_packed),
      .fence_o(fence_packed)
  );

  pcie_fence u_fence (
      .clk_i,
      .rst_i,
      .bus_master_i(status_q.bus_master),
      .write_i(write_packed),
      .fence_i(fence_packed),
      .reports_i(rq_reports_i),
      .passed_o(fence_passed)
  );

  logic arrival_valid, arrival_ready;
  arrival_t arrival;
  line_t arrival_data;

  pcie_rc_parser u_rc_parser (
      .clk_i,
      .rst_i,
      .rc_valid_i,
      .rc_ready_o,
      .rc_i,
      .arrival_valid_o(arrival_valid),
      .arrival_ready_i(arrival_ready),
      .arrival_o(arrival),
      .data_o(arrival_data)
  );

  pcie_tags #(
      .CompletionHeaders(CompletionHeaders),
      .TickOrder(TickOrder)
  ) u_tags (
      .clk_i,
      .rst_i,
      .extended_tags_i(extended_tags),
      .stalled_i(rq_valid_o && !rq_ready_i),
      .tag_valid_o(tag_valid),
      .tag_o(tag),
      .exhausted_o(exhausted),
      .claim_i(claim),
      .refuse_i(refuse),
      .record_i(record),
      .arrival_valid_i(arrival_valid),
      .arrival_ready_o(arrival_ready),
      .arrival_i(arrival),
      .data_i(arrival_data),
      .completion_valid_o,
      .completion_o,
      .rest_valid_o(rest_valid),
      .rest_o(rest)
  );
endmodule
