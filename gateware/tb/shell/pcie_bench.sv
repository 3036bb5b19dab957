// The PCIe shell with the block's own port names, for cocotbext-pcie's model. With WITH_CARD the
// card sits behind it; without, the test plays the core.
module pcie_bench
  import nic_port_pkg::*;
(
    input logic user_clk,
    input logic user_reset,

    input  logic         cq_tvalid,
    output logic         cq_tready,
    input  logic         cq_tlast,
    input  logic [ 15:0] cq_tkeep,
    input  logic [182:0] cq_tuser,
    input  logic [511:0] cq_tdata,
    output logic         cc_tvalid,
    input  logic         cc_tready,
    output logic         cc_tlast,
    output logic [ 15:0] cc_tkeep,
    output logic [ 80:0] cc_tuser,
    output logic [511:0] cc_tdata,
    output logic         rq_tvalid,
    input  logic         rq_tready,
    output logic         rq_tlast,
    output logic [ 15:0] rq_tkeep,
    output logic [136:0] rq_tuser,
    output logic [511:0] rq_tdata,
    input  logic         rc_tvalid,
    output logic         rc_tready,
    input  logic         rc_tlast,
    input  logic [ 15:0] rc_tkeep,
    input  logic [160:0] rc_tuser,
    input  logic [511:0] rc_tdata,

    output logic [ 1:0] pcie_cq_np_req,
    input  logic [ 3:0] pcie_tfc_nph_av,
    input  logic [ 5:0] pcie_rq_seq_num0,
    input  logic        pcie_rq_seq_num_vld0,
    input  logic [ 5:0] pcie_rq_seq_num1,
    input  logic        pcie_rq_seq_num_vld1,
    input  logic [ 1:0] cfg_max_payload,
    input  logic [ 2:0] cfg_max_read_req,
    input  logic [15:0] cfg_function_status,
    input  logic [ 3:0] cfg_interrupt_msix_enable,
    input  logic [ 3:0] cfg_interrupt_msix_mask,
    output logic [ 9:0] cfg_mgmt_addr,
    output logic [ 7:0] cfg_mgmt_function_number,
    output logic        cfg_mgmt_write,
    output logic [31:0] cfg_mgmt_write_data,
    output logic [ 3:0] cfg_mgmt_byte_enable,
    output logic        cfg_mgmt_read,
    input  logic [31:0] cfg_mgmt_read_data,
    input  logic        cfg_mgmt_read_write_done
`ifndef WITH_CARD
    ,
    output logic            mmio_valid,
    input  logic            mmio_ready,
    output mmio_request_t   mmio,
    input  logic            mmio_read_valid,
    input  logic [63:0]     mmio_read,
    input  logic            dma_valid,
    output logic            dma_ready,
    input  dma_request_t    dma,
    output logic            completion_valid,
    output dma_completion_t completion
`endif
);
  logic aperture_valid, aperture_ready, aperture_read_valid;
  pcie_pkg::aperture_access_t aperture;
  logic [63:0] aperture_read;

`ifdef WITH_CARD
  localparam int unsigned TickOrder = 21;

  logic mmio_valid, mmio_ready, mmio_read_valid, dma_valid, dma_ready, completion_valid;
  mmio_request_t mmio;
  logic [63:0] mmio_read;
  dma_request_t dma;
  dma_completion_t completion;

  board_card #(
      .MemoryOrder(16)
  ) u_card (
      .clk_i(user_clk),
      .rst_i(user_reset),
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
      .tx_valid_o(),
      .tx_ready_i(1'b1),
      .tx_o(),
      .rx_valid_i(1'b0),
      .rx_ready_o(),
      .rx_i('0)
  );
`else
  localparam int unsigned TickOrder = 10;  // short, so that a test can outwait it

  assign {aperture_ready, aperture_read_valid, aperture_read} = '0;
`endif

  assign {cfg_mgmt_function_number, cfg_mgmt_write, cfg_mgmt_write_data, cfg_mgmt_byte_enable} = '0;
  assign pcie_cq_np_req[1] = 1'b0;

  pcie_shell #(
      .TickOrder(TickOrder)
  ) u_shell (
      .clk_i(user_clk),
      .rst_i(user_reset),
      .cq_valid_i(cq_tvalid),
      .cq_ready_o(cq_tready),
      .cq_i({cq_tlast, cq_tuser, cq_tdata}),
      .cq_credit_o(pcie_cq_np_req[0]),
      .cc_valid_o(cc_tvalid),
      .cc_ready_i(cc_tready),
      .cc_o({cc_tlast, cc_tkeep, cc_tuser, cc_tdata}),
      .rq_valid_o(rq_tvalid),
      .rq_ready_i(rq_tready),
      .rq_o({rq_tlast, rq_tkeep, rq_tuser, rq_tdata}),
      .rq_reports_i({
        pcie_rq_seq_num_vld1, pcie_rq_seq_num1, pcie_rq_seq_num_vld0, pcie_rq_seq_num0
      }),
      .rq_credit_i(pcie_tfc_nph_av),
      .rc_valid_i(rc_tvalid),
      .rc_ready_o(rc_tready),
      .rc_i({rc_tuser, rc_tdata}),
      .status_i({
        cfg_function_status[2],
        cfg_interrupt_msix_enable[0],
        cfg_interrupt_msix_mask[0],
        cfg_max_payload,
        cfg_max_read_req
      }),
      .config_read_o(cfg_mgmt_read),
      .config_address_o(cfg_mgmt_addr),
      .config_done_i(cfg_mgmt_read_write_done),
      .config_data_i(cfg_mgmt_read_data),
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
endmodule
