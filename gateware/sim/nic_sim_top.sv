// What Verilator compiles: the card, with its structs taken apart into ports that C++ can name.
//
// The inputs pass through a register, so a rising edge ends the card's previous cycle and begins
// one with the new inputs. That adds no delay, and lets Verilator settle the logic once a cycle,
// where it would otherwise do so at each change of the clock as well.
module nic_sim_top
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

    input  logic        mmio_valid_i,
    output logic        mmio_ready_o,
    input  logic        mmio_write_i,
    input  logic        mmio_whole_line_i,
    input  logic [22:0] mmio_address_i,
    input  line_t       mmio_data_i,
    output logic        mmio_read_valid_o,
    output logic [63:0] mmio_read_o,

    output logic        dma_valid_o,
    input  logic        dma_ready_i,
    output logic        dma_write_o,
    output logic        dma_notify_o,
    output logic        dma_last_o,
    output logic [ 7:0] dma_tag_o,
    output logic [ 9:0] dma_length_o,
    output logic [63:0] dma_address_o,
    output line_t       dma_data_o,

    input logic       completion_valid_i,
    input logic       completion_last_i,
    input logic       completion_error_i,
    input logic [7:0] completion_tag_i,
    input logic [2:0] completion_line_i,
    input line_t      completion_data_i,

    // The second BAR shares the first one's `write` and `data`.
    input  logic         bar_valid_i,
    output logic         bar_ready_o,
    input  memory_line_t bar_line_i,
    input  logic [63:0]  bar_strobes_i,
    output logic         bar_answer_valid_o,
    output logic         bar_answer_error_o,
    output line_t        bar_answer_data_o,

    input  memory_pages_t memory_pages_i,
    output logic          memory_aw_valid_o,
    input  logic          memory_aw_ready_i,
    output memory_burst_t memory_aw_o,
    output logic          memory_w_valid_o,
    input  logic          memory_w_ready_i,
    output logic          memory_w_last_o,
    output logic [63:0]   memory_w_strobes_o,
    output line_t         memory_w_data_o,
    input  logic          memory_b_valid_i,
    output logic          memory_b_ready_o,
    input  logic [ 1:0]   memory_b_response_i,
    output logic          memory_ar_valid_o,
    input  logic          memory_ar_ready_i,
    output memory_burst_t memory_ar_o,
    input  logic          memory_r_valid_i,
    output logic          memory_r_ready_o,
    input  logic          memory_r_last_i,
    input  memory_id_t    memory_r_id_i,
    input  logic [ 1:0]   memory_r_response_i,
    input  line_t         memory_r_data_i,

    // So does the BAR of windows, whose loads are answered as the first one's reads are.
    input logic        window_valid_i,
    input logic [29:3] window_address_i,
    input logic [ 7:0] window_strobes_i,

    // A burst's address is apart from the rest, which is its valid, id, len, size and burst.
    input  logic [21:0]         load_ar_i,
    input  load_store_address_t load_araddr_i,
    output logic                load_arready_o,
    output logic                load_rvalid_o,
    input  logic                load_rready_i,
    output load_store_id_t      load_rid_o,
    output logic [1:0]          load_rresp_o,
    output logic                load_rlast_o,
    output line_t               load_rdata_o,
    input  logic [21:0]         store_aw_i,
    input  load_store_address_t store_awaddr_i,
    output logic                store_awready_o,
    input  logic                store_wvalid_i,
    output logic                store_wready_o,
    input  logic [63:0]         store_wstrb_i,
    input  line_t               store_wdata_i,
    output logic                store_bvalid_o,
    input  logic                store_bready_i,
    output load_store_id_t      store_bid_o,
    output logic [1:0]          store_bresp_o,

    // For each Ethernet port.
    input logic link_up_i[2],

    output logic       tx_valid_o[2],
    input  logic       tx_ready_i[2],
    output logic       tx_last_o [2],
    output logic       tx_bad_o  [2],
    output logic [6:0] tx_bytes_o[2],
    output line_t      tx_data_o [2],

    input  logic       rx_valid_i[2],
    output logic       rx_ready_o[2],
    input  logic       rx_last_i [2],
    input  logic       rx_bad_i  [2],
    input  logic [6:0] rx_bytes_i[2],
    input  line_t      rx_data_i [2]
);

  logic rst_q, mmio_valid_q, dma_ready_q, completion_valid_q;
  logic [63:0] now_q;
  mmio_request_t mmio_q;
  dma_completion_t completion_q;

  always_ff @(posedge clk_i) begin
    rst_q <= rst_i;
    now_q <= now_i;
    mmio_valid_q <= mmio_valid_i;
    dma_ready_q <= dma_ready_i;
    completion_valid_q <= completion_valid_i;
    mmio_q <= '{
        write: mmio_write_i,
        whole_line: mmio_whole_line_i,
        address: mmio_address_i,
        data: mmio_data_i
    };
    completion_q <= '{
        last: completion_last_i,
        error: completion_error_i,
        tag: completion_tag_i,
        line: completion_line_i,
        data: completion_data_i
    };
  end

  logic [1:0] link_up_q, tx_ready_q, rx_valid_q;
  frame_beat_t tx[2], rx_q[2];

  for (genvar i = 0; i < 2; i++) begin : gen_port
    always_ff @(posedge clk_i) begin
      link_up_q[i]  <= link_up_i[i];
      tx_ready_q[i] <= tx_ready_i[i];
      rx_valid_q[i] <= rx_valid_i[i];
      if (rx_valid_i[i]) rx_q[i] <= {rx_last_i[i], rx_bad_i[i], rx_bytes_i[i], rx_data_i[i]};
    end

    assign {tx_last_o[i], tx_bad_o[i], tx_bytes_o[i], tx_data_o[i]} = tx[i];
  end

  logic bar_valid_q;
  bar_request_t bar_q;
  bar_answer_t bar_answer;
  memory_pages_t memory_pages_q;
  from_memory_t from_memory_q;
  to_memory_t to_memory;

  always_ff @(posedge clk_i) begin
    bar_valid_q <= bar_valid_i;
    if (bar_valid_i) bar_q <= {mmio_write_i, bar_line_i, bar_strobes_i, mmio_data_i};
    memory_pages_q <= memory_pages_i;
    from_memory_q.aw_ready <= memory_aw_ready_i;
    from_memory_q.w_ready <= memory_w_ready_i;
    from_memory_q.b_valid <= memory_b_valid_i;
    from_memory_q.b_response <= memory_b_response_i;
    from_memory_q.ar_ready <= memory_ar_ready_i;
    from_memory_q.r_valid <= memory_r_valid_i;
    if (memory_r_valid_i) begin
      from_memory_q.r <= {memory_r_last_i, memory_r_id_i, memory_r_response_i, memory_r_data_i};
    end
  end

  assign {bar_answer_error_o, bar_answer_data_o} = bar_answer;
  assign {memory_aw_valid_o, memory_aw_o} = {to_memory.aw_valid, to_memory.aw};
  assign {memory_ar_valid_o, memory_ar_o} = {to_memory.ar_valid, to_memory.ar};
  assign memory_w_valid_o = to_memory.w_valid;
  assign {memory_w_last_o, memory_w_strobes_o, memory_w_data_o} = to_memory.w;
  assign {memory_b_ready_o, memory_r_ready_o} = {to_memory.b_ready, to_memory.r_ready};

  logic window_valid_q, window_read_valid, register_read_valid;
  logic [63:0] register_read;
  window_access_t window_q;
  load_store_in_t load_store_q;
  load_store_out_t load_store;

  always_ff @(posedge clk_i) begin
    window_valid_q <= window_valid_i;
    if (window_valid_i) begin
      window_q <= {mmio_write_i, window_address_i, window_strobes_i, mmio_data_i[63:0]};
    end
    load_store_q.ar <= {load_ar_i[21:13], load_araddr_i, load_ar_i[12:0]};
    load_store_q.aw <= {store_aw_i[21:13], store_awaddr_i, store_aw_i[12:0]};
    load_store_q.rready <= load_rready_i;
    load_store_q.bready <= store_bready_i;
    load_store_q.wvalid <= store_wvalid_i;
    if (store_wvalid_i) {load_store_q.wstrb, load_store_q.wdata} <= {store_wstrb_i, store_wdata_i};
  end

  assign mmio_read_valid_o = register_read_valid || window_read_valid;
  assign mmio_read_o = window_read_valid ? '1 : register_read;
  assign {load_arready_o, load_rvalid_o} = {load_store.arready, load_store.rvalid};
  assign {load_rid_o, load_rresp_o} = {load_store.rid, load_store.rresp};
  assign load_rlast_o = load_store.rlast;
  assign load_rdata_o = load_store.rdata;
  assign {store_awready_o, store_wready_o} = {load_store.awready, load_store.wready};
  assign store_bvalid_o = load_store.bvalid;
  assign {store_bid_o, store_bresp_o} = {load_store.bid, load_store.bresp};

  dma_request_t dma;

  nic_card u_card (
      .clk_i,
      .rst_i(rst_q),
      .now_i(now_q),
      .idle_o,
      .timer_armed_o,
      .timer_due_o,
      .mmio_valid_i(mmio_valid_q),
      .mmio_ready_o,
      .mmio_i(mmio_q),
      .mmio_read_valid_o(register_read_valid),
      .mmio_read_o(register_read),
      .dma_valid_o,
      .dma_ready_i(dma_ready_q),
      .dma_o(dma),
      .completion_valid_i(completion_valid_q),
      .completion_i(completion_q),
      .memory_pages_i(memory_pages_q),
      .memory_o(to_memory),
      .memory_i(from_memory_q),
      .bar_valid_i(bar_valid_q),
      .bar_ready_o,
      .bar_i(bar_q),
      .bar_answer_valid_o,
      .bar_answer_o(bar_answer),
      .window_valid_i(window_valid_q),
      .window_i(window_q),
      .window_read_valid_o(window_read_valid),
      .load_store_i(load_store_q),
      .load_store_o(load_store),
      .link_up_i(link_up_q),
      .tx_valid_o(tx_valid_o[0]),
      .tx_ready_i(tx_ready_q[0]),
      .tx_o(tx[0]),
      .rx_valid_i(rx_valid_q[0]),
      .rx_ready_o(rx_ready_o[0]),
      .rx_i(rx_q[0]),
      .tx1_valid_o(tx_valid_o[1]),
      .tx1_ready_i(tx_ready_q[1]),
      .tx1_o(tx[1]),
      .rx1_valid_i(rx_valid_q[1]),
      .rx1_ready_o(rx_ready_o[1]),
      .rx1_i(rx_q[1])
  );

  assign dma_write_o = dma.write;
  assign dma_notify_o = dma.notify;
  assign dma_last_o = dma.last;
  assign dma_tag_o = dma.tag;
  assign dma_length_o = dma.length;
  assign dma_address_o = dma.address;
  assign dma_data_o = dma.data;

endmodule
