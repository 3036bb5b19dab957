// The U50's PCIe block, as build.tcl sets it up, with the shell on its streams.
module u50_pcie
  import nic_port_pkg::*;
  import pcie_pkg::*;
(
    input  logic        pcie_clk_p_i,
    input  logic        pcie_clk_n_i,
    input  logic        pcie_rst_ni,
    input  logic [15:0] pcie_rx_p_i,
    input  logic [15:0] pcie_rx_n_i,
    output logic [15:0] pcie_tx_p_o,
    output logic [15:0] pcie_tx_n_o,

    output logic clk_o,
    output logic rst_o,
    input  logic rst_i,  // rst_o as the card gets it, so that both are reset in the same cycles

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
  localparam int unsigned BusMasterBit = 2;

  logic reference_clk, transceiver_clk;

  IBUFDS_GTE4 u_clk (
      .I(pcie_clk_p_i),
      .IB(pcie_clk_n_i),
      .CEB(1'b0),
      .O(transceiver_clk),
      .ODIV2(reference_clk)  // undivided, by default
  );

  logic cq_valid, cq_ready, cc_valid, rq_valid, rc_valid, rc_ready, config_read, config_done;
  logic cq_credit;
  logic [3:0] rq_credit;
  cq_beat_t cq;
  cc_beat_t cc;
  rq_beat_t rq;
  rc_beat_t rc;
  rq_report_t [1:0] rq_reports;
  logic [1:0] max_payload;
  logic [2:0] max_read;
  logic [9:0] config_address;
  logic [31:0] config_data;
  block_status_t status;
  /* verilator lint_off UNUSEDSIGNAL */
  logic [3:0] cc_ready, rq_ready;  // four copies
  logic [3:0] msix_enabled, msix_masked;  // for four functions
  logic [15:0] function_status;
  /* verilator lint_on UNUSEDSIGNAL */

  assign status = '{
          bus_master: function_status[BusMasterBit],
          msix_enabled: msix_enabled[0],
          msix_masked: msix_masked[0],
          max_payload: max_payload,
          max_read: max_read
      };

  // The shell sends interrupts as writes on RQ, so the block's own way of sending them is tied off.
  u50_pcie_block u_block (
      .sys_clk(reference_clk),
      .sys_clk_gt(transceiver_clk),
      .sys_reset(pcie_rst_ni),
      .pci_exp_rxp(pcie_rx_p_i),
      .pci_exp_rxn(pcie_rx_n_i),
      .pci_exp_txp(pcie_tx_p_o),
      .pci_exp_txn(pcie_tx_n_o),
      .user_clk(clk_o),
      .user_reset(rst_o),
      .m_axis_cq_tvalid(cq_valid),
      .m_axis_cq_tready(cq_ready),
      .m_axis_cq_tlast(cq.last),
      .m_axis_cq_tuser(cq.user),
      .m_axis_cq_tdata(cq.data),
      .pcie_cq_np_req({1'b0, cq_credit}),
      .s_axis_cc_tvalid(cc_valid),
      .s_axis_cc_tready(cc_ready),
      .s_axis_cc_tlast(cc.last),
      .s_axis_cc_tkeep(cc.keep),
      .s_axis_cc_tuser(cc.user),
      .s_axis_cc_tdata(cc.data),
      .s_axis_rq_tvalid(rq_valid),
      .s_axis_rq_tready(rq_ready),
      .s_axis_rq_tlast(rq.last),
      .s_axis_rq_tkeep(rq.keep),
      .s_axis_rq_tuser(rq.user),
      .s_axis_rq_tdata(rq.data),
      .pcie_rq_seq_num_vld0(rq_reports[0].valid),
      .pcie_rq_seq_num0(rq_reports[0].sequence_number),
      .pcie_rq_seq_num_vld1(rq_reports[1].valid),
      .pcie_rq_seq_num1(rq_reports[1].sequence_number),
      .pcie_tfc_nph_av(rq_credit),
      .m_axis_rc_tvalid(rc_valid),
      .m_axis_rc_tready(rc_ready),
      .m_axis_rc_tuser(rc.user),
      .m_axis_rc_tdata(rc.data),
      .cfg_max_payload(max_payload),
      .cfg_max_read_req(max_read),
      .cfg_function_status(function_status),
      .cfg_interrupt_msix_enable(msix_enabled),
      .cfg_interrupt_msix_mask(msix_masked),
      .cfg_mgmt_read(config_read),
      .cfg_mgmt_addr(config_address),
      .cfg_mgmt_read_write_done(config_done),
      .cfg_mgmt_read_data(config_data),
      .cfg_config_space_enable(1'b1),
      .cfg_link_training_enable(1'b1),
      .cfg_power_state_change_ack(1'b1),
      .cfg_pm_aspm_l1_entry_reject('0),
      .cfg_pm_aspm_tx_l0s_entry_disable('0),
      .cfg_mgmt_function_number('0),
      .cfg_mgmt_write('0),
      .cfg_mgmt_write_data('0),
      .cfg_mgmt_byte_enable('0),
      .cfg_mgmt_debug_access('0),
      .cfg_msg_transmit('0),
      .cfg_msg_transmit_type('0),
      .cfg_msg_transmit_data('0),
      .cfg_fc_sel('0),
      .cfg_dsn('0),
      .cfg_err_cor_in('0),
      .cfg_err_uncor_in('0),
      .cfg_flr_done('0),
      .cfg_vf_flr_func_num('0),
      .cfg_vf_flr_done('0),
      .cfg_req_pm_transition_l23_ready('0),
      .cfg_hot_reset_in('0),
      .cfg_ds_port_number('0),
      .cfg_ds_bus_number('0),
      .cfg_ds_device_number('0),
      .cfg_interrupt_int('0),
      .cfg_interrupt_pending('0),
      .cfg_interrupt_msix_int('0),
      .cfg_interrupt_msix_address('0),
      .cfg_interrupt_msix_data('0),
      .cfg_interrupt_msix_vec_pending('0),
      .cfg_interrupt_msi_function_number('0)
  );

  pcie_shell u_shell (
      .*,
      .clk_i(clk_o),
      .cq_valid_i(cq_valid),
      .cq_ready_o(cq_ready),
      .cq_i(cq),
      .cq_credit_o(cq_credit),
      .cc_valid_o(cc_valid),
      .cc_ready_i(cc_ready[0]),
      .cc_o(cc),
      .rq_valid_o(rq_valid),
      .rq_ready_i(rq_ready[0]),
      .rq_o(rq),
      .rq_reports_i(rq_reports),
      .rq_credit_i(rq_credit),
      .rc_valid_i(rc_valid),
      .rc_ready_o(rc_ready),
      .rc_i(rc),
      .status_i(status),
      .config_read_o(config_read),
      .config_address_o(config_address),
      .config_done_i(config_done),
      .config_data_i(config_data)
  );
endmodule
