// The Strata NIC on an Alveo U50: the card between the PCIe block and the 100G Ethernet block. The
// card runs on the PCIe block's user clock and is reset with the link.
module u50_top
  import nic_port_pkg::*;
(
    input  logic        pcie_clk_p_i,
    input  logic        pcie_clk_n_i,
    input  logic        pcie_rst_ni,
    input  logic [15:0] pcie_rx_p_i,
    input  logic [15:0] pcie_rx_n_i,
    output logic [15:0] pcie_tx_p_o,
    output logic [15:0] pcie_tx_n_o,

    input  logic       board_clk_p_i,
    input  logic       board_clk_n_i,
    input  logic       qsfp_clk_p_i,
    input  logic       qsfp_clk_n_i,
    input  logic [3:0] qsfp_rx_p_i,
    input  logic [3:0] qsfp_rx_n_i,
    output logic [3:0] qsfp_tx_p_o,
    output logic [3:0] qsfp_tx_n_o,
    output logic       link_led_o,

    output logic hbm_overheated_o
);
  // The board cuts its own power if this is high or floats. The HBM is not used.
  assign hbm_overheated_o = 1'b0;

  logic clk, rst, rst_q;
  always_ff @(posedge clk) rst_q <= rst;

  logic aperture_valid, aperture_ready, aperture_read_valid;
  pcie_pkg::aperture_access_t aperture;
  logic [63:0] aperture_read;
  logic mmio_valid, mmio_ready, mmio_read_valid, dma_valid, dma_ready, completion_valid;
  mmio_request_t mmio;
  logic [63:0] mmio_read;
  dma_request_t dma;
  dma_completion_t completion;

  u50_pcie u_pcie (
      .*,
      .clk_o(clk),
      .rst_o(rst),
      .rst_i(rst_q),
      .aperture_valid_o(aperture_valid),
      .aperture_ready_i(aperture_ready),
      .aperture_o(aperture),
      .aperture_read_valid_i(aperture_read_valid),
      .aperture_read_i(aperture_read),
      .mmio_valid_o(mmio_valid),
      .mmio_ready_i(mmio_ready),
      .mmio_o(mmio),
      .mmio_read_valid_i(mmio_read_valid),
      .mmio_read_i(mmio_read),
      .dma_valid_i(dma_valid),
      .dma_ready_o(dma_ready),
      .dma_i(dma),
      .completion_valid_o(completion_valid),
      .completion_o(completion)
  );

  logic tx_valid, tx_ready, rx_valid, rx_ready;
  frame_beat_t tx, rx;

  board_card u_card (
      .clk_i(clk),
      .rst_i(rst_q),
      .aperture_valid_i(aperture_valid),
      .aperture_ready_o(aperture_ready),
      .aperture_i(aperture),
      .aperture_read_valid_o(aperture_read_valid),
      .aperture_read_o(aperture_read),
      .mmio_valid_i(mmio_valid),
      .mmio_ready_o(mmio_ready),
      .mmio_i(mmio),
      .mmio_read_valid_o(mmio_read_valid),
      .mmio_read_o(mmio_read),
      .dma_valid_o(dma_valid),
      .dma_ready_i(dma_ready),
      .dma_o(dma),
      .completion_valid_i(completion_valid),
      .completion_i(completion),
      .tx_valid_o(tx_valid),
      .tx_ready_i(tx_ready),
      .tx_o(tx),
      .rx_valid_i(rx_valid),
      .rx_ready_o(rx_ready),
      .rx_i(rx)
  );

  u50_ethernet u_ethernet (
      .*,
      .board_rst_i(!pcie_rst_ni),
      .link_up_o(link_led_o),
      .clk_i(clk),
      .rst_i(rst_q),
      .tx_valid_i(tx_valid),
      .tx_ready_o(tx_ready),
      .tx_i(tx),
      .rx_valid_o(rx_valid),
      .rx_ready_i(rx_ready),
      .rx_o(rx)
  );
endmodule
