// The load/store windows: their registers, the BAR through which the host stores, and the AXI port.
// It is three users of the direct port.
module nic_load_store
  import nic_abi_pkg::*;
  import nic_port_pkg::*;
  import nic_platform_pkg::*;
(
    input  logic clk_i,
    input  logic rst_i,
    output logic idle_o,

    input  logic             register_valid_i,
    input  register_access_t register_i,
    output logic [63:0]      register_read_o,

    input  logic           window_valid_i,
    input  window_access_t window_i,
    output logic           window_read_valid_o,

    input  load_store_in_t  load_store_i,
    output load_store_out_t load_store_o,

    output logic [2:0]      direct_valid_o,
    input  logic [2:0]      direct_ready_i,
    output direct_request_t load_o,
    output direct_request_t store_o,
    output direct_request_t host_store_o,
    input  logic [2:0]      verdict_valid_i,
    input  direct_verdict_t verdict_i,
    input  logic            result_valid_i,
    input  direct_result_t  result_i,

    output logic took_store_o,
    output logic dropped_store_o
);
  binding_t binding;
  aiming_t aiming;
  logic [63:0] to_host_q, on_chip_q;
  logic [2:0] idle;
  logic sets;

  assign binding = register_i.value;
  assign sets = register_valid_i && register_i.write && 32'(register_i.address) == WindowSet &&
      32'(binding.index) < WindowCount;
  assign register_read_o = 32'(register_i.address) == WindowReport ? to_host_q | on_chip_q : '0;
  assign idle_o = &idle;

  always_ff @(posedge clk_i) begin
    if (sets) begin
      to_host_q[binding.index[5:0]] <= (binding.flags & BindingHost) != '0;
      on_chip_q[binding.index[5:0]] <= (binding.flags & BindingOnChip) != '0;
    end
    if (rst_i) begin
      to_host_q <= '0;
      on_chip_q <= '0;
    end
  end

  nic_axi_loads u_loads (
      .clk_i,
      .rst_i,
      .idle_o(idle[0]),
      .set_i(sets),
      .binding_i(binding),
      .open_i(on_chip_q),
      .aiming_i(aiming),
      .ar_i(load_store_i.ar),
      .arready_o(load_store_o.arready),
      .rvalid_o(load_store_o.rvalid),
      .rready_i(load_store_i.rready),
      .rid_o(load_store_o.rid),
      .rresp_o(load_store_o.rresp),
      .rlast_o(load_store_o.rlast),
      .rdata_o(load_store_o.rdata),
      .direct_valid_o(direct_valid_o[0]),
      .direct_ready_i(direct_ready_i[0]),
      .direct_o(load_o),
      .verdict_valid_i(verdict_valid_i[0]),
      .verdict_i,
      .result_valid_i,
      .result_i
  );

  nic_axi_stores u_stores (
      .clk_i,
      .rst_i,
      .idle_o(idle[1]),
      .set_i(sets),
      .binding_i(binding),
      .open_i(on_chip_q),
      .aiming_i(aiming),
      .aw_i(load_store_i.aw),
      .awready_o(load_store_o.awready),
      .wvalid_i(load_store_i.wvalid),
      .wready_o(load_store_o.wready),
      .wstrb_i(load_store_i.wstrb),
      .wdata_i(load_store_i.wdata),
      .bvalid_o(load_store_o.bvalid),
      .bready_i(load_store_i.bready),
      .bid_o(load_store_o.bid),
      .bresp_o(load_store_o.bresp),
      .direct_valid_o(direct_valid_o[1]),
      .direct_ready_i(direct_ready_i[1]),
      .direct_o(store_o),
      .verdict_valid_i(verdict_valid_i[1]),
      .verdict_i,
      .result_valid_i,
      .result_ticket_i(result_i.ticket),
      .result_failed_i(result_i.error != ErrorNone)
  );

  nic_window_stores u_host_stores (
      .clk_i,
      .rst_i,
      .idle_o(idle[2]),
      .set_i(sets),
      .binding_i(binding),
      .open_i(to_host_q),
      .access_valid_i(window_valid_i),
      .access_i(window_i),
      .load_done_o(window_read_valid_o),
      .aiming_o(aiming),
      .direct_valid_o(direct_valid_o[2]),
      .direct_ready_i(direct_ready_i[2]),
      .direct_o(host_store_o),
      .verdict_valid_i(verdict_valid_i[2]),
      .busy_i(verdict_i.busy),
      .took_o(took_store_o),
      .dropped_o(dropped_store_o)
  );
endmodule
