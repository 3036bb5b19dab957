// The slow path for ARP, ping and whatever else is not RoCEv2: it stands between the core and the
// card's edge, answers the PLAIN registers, and passes everything else on. After reset it is
// disabled, and every frame goes to the core.
//
// The core must answer a read within two cycles. The port answers in exactly two, and takes nothing
// in the cycle after an access of its own, so answers stay in order and see earlier writes.
module nic_plain_port
  import nic_port_pkg::*;
  import nic_abi_pkg::*;
(
    input  logic clk_i,
    input  logic rst_i,
    output logic idle_o,

    // The card's edge.
    input  logic          mmio_valid_i,
    output logic          mmio_ready_o,
    /* verilator lint_off UNUSEDSIGNAL */
    input  mmio_request_t mmio_i,  // the core takes this too; only it reads whole lines
    /* verilator lint_on UNUSEDSIGNAL */
    output logic          mmio_read_valid_o,
    output logic [63:0]   mmio_read_o,
    output logic          dma_valid_o,
    input  logic          dma_ready_i,
    output dma_request_t  dma_o,
    output logic          tx_valid_o,
    input  logic          tx_ready_i,
    output frame_beat_t   tx_o,
    output logic          tx_is_plain_o,
    input  logic          rx_valid_i,
    output logic          rx_ready_o,
    input  frame_beat_t   rx_i,

    // The core's edge.
    output logic         core_mmio_valid_o,
    input  logic         core_mmio_ready_i,
    input  logic         core_mmio_read_valid_i,
    input  logic [63:0]  core_mmio_read_i,
    input  logic         core_dma_valid_i,
    output logic         core_dma_ready_o,
    input  dma_request_t core_dma_i,
    input  logic         core_tx_valid_i,
    output logic         core_tx_ready_o,
    input  frame_beat_t  core_tx_i,
    input  logic         core_rx_ready_i,      // the core takes every beat from the wire,
    output logic         core_rx_withdrawn_o,  // and learns a cycle later that it was the kernel's

    // The core's beats, a cycle after it took them.
    output logic        tapped_valid_o,
    output frame_beat_t tapped_o
);

  logic is_ours, moves, reading;
  logic pausing_q, writing_q, answering_q;
  logic [22:0] address_q;
  logic [63:0] value_q, answer_q;

  assign is_ours = mmio_i.address[22:11] == 12'(PlainEnable >> 11);
  assign mmio_ready_o = !pausing_q && (is_ours || core_mmio_ready_i);
  assign core_mmio_valid_o = mmio_valid_i && !pausing_q && !is_ours;
  assign reading = pausing_q && !writing_q;
  assign moves = mmio_valid_i && mmio_ready_o;

  // The core's writes are seen here too, for its addresses.
  always_ff @(posedge clk_i) begin
    pausing_q <= !rst_i && moves && is_ours;
    writing_q <= !rst_i && moves && mmio_i.write;
    if (moves) begin
      address_q <= mmio_i.address;
      value_q   <= mmio_i.data[63:0];
    end
  end

  function automatic logic writes(int unsigned offset);
    return writing_q && 32'(address_q) == offset;
  endfunction

  logic enabled_q, armed_q, notifying_q;
  logic [47:0] mac_q;
  logic [31:0] ip_q;
  logic [63:6] notify_q;
  logic in_frame, receive_idle, waiting, sending, notify_turn;
  logic [10:0] length;
  logic [31:0] drops;
  logic [7:0][63:0] line;

  assign in_frame = address_q >= 23'(PlainFrame) && address_q < 23'(PlainFrame + PlainFrameBytes);

  always_ff @(posedge clk_i) begin
    if (writes(RegMac)) mac_q <= value_q[47:0];
    if (writes(RegIp)) ip_q <= value_q[31:0];
    if (writes(PlainEnable)) enabled_q <= value_q[0];
    if (writes(PlainNotify) && !enabled_q && !notifying_q) notify_q <= value_q[63:6];

    if (notify_turn && dma_ready_i) notifying_q <= 1'b0;
    if (!enabled_q) begin
      armed_q <= 1'b0;
    end else if (armed_q && waiting && !notifying_q) begin
      armed_q <= 1'b0;
      notifying_q <= 1'b1;
    end else if (writes(PlainArm)) begin
      armed_q <= 1'b1;
    end

    if (rst_i) begin
      mac_q <= '0;
      ip_q <= '0;
      enabled_q <= 1'b0;
      armed_q <= 1'b0;
      notifying_q <= 1'b0;
    end
  end

  assign rx_ready_o = core_rx_ready_i;

  nic_plain_receive u_receive (
      .clk_i,
      .rst_i,
      .idle_o(receive_idle),
      .enable_i(enabled_q),
      .mac_i(mac_q),
      .ip_i(ip_q),
      .wire_moves_i(rx_valid_i && rx_ready_o),
      .wire_i(rx_i),
      .for_core_o(tapped_valid_o),
      .for_kernel_o(core_rx_withdrawn_o),
      .sorted_o(tapped_o),
      .waiting_o(waiting),
      .length_o(length),
      .discard_i(writes(PlainReceive)),
      .read_i(mmio_valid_i && is_ours),
      .line_i(mmio_i.address[10:6] - 5'(PlainFrame >> 6)),
      .line_o(line),
      .drops_o(drops)
  );

  nic_plain_send u_send (
      .clk_i,
      .rst_i,
      .write_i(writing_q && in_frame),
      .word_i(address_q[10:3] - 8'(PlainFrame >> 3)),
      .send_i(writes(PlainSend)),
      .value_i(value_q),
      .busy_o(sending),
      .core_valid_i(core_tx_valid_i),
      .core_ready_o(core_tx_ready_o),
      .core_i(core_tx_i),
      .wire_valid_o(tx_valid_o),
      .wire_ready_i(tx_ready_i),
      .wire_o(tx_o),
      .own_o(tx_is_plain_o)
  );

  always_ff @(posedge clk_i) begin
    answering_q <= !rst_i && reading;
    if (reading) begin
      unique case (address_q)
        23'(PlainEnable): answer_q <= 64'(enabled_q || armed_q || notifying_q);
        23'(PlainReceive): answer_q <= waiting ? 64'(length) : '0;
        23'(PlainSend): answer_q <= 64'(sending);
        23'(PlainDrops): answer_q <= 64'(drops);
        default: answer_q <= in_frame && waiting ? line[address_q[5:3]] : '0;
      endcase
    end
  end

  assign mmio_read_valid_o = answering_q || core_mmio_read_valid_i;
  assign mmio_read_o = answering_q ? answer_q : core_mmio_read_i;

  nic_plain_turn u_notify_turn (
      .clk_i,
      .rst_i,
      .ready_i(dma_ready_i),
      .core_valid_i(core_dma_valid_i),
      .core_last_i(core_dma_i.last || !core_dma_i.write),
      .port_wants_i(notifying_q),
      .port_last_i(1'b1),
      .port_turn_o(notify_turn)
  );

  assign dma_valid_o = notify_turn || core_dma_valid_i;
  assign core_dma_ready_o = !notify_turn && dma_ready_i;

  always_comb begin
    dma_o = core_dma_i;
    if (notify_turn) begin
      dma_o = '{
          write: 1'b1,
          notify: 1'b1,
          last: 1'b1,
          tag: '0,
          length: 10'd8,
          address: {notify_q, 6'd0},
          data: 512'd1
      };
    end
  end

  assign idle_o = receive_idle && !writing_q && !pausing_q && !answering_q && !sending &&
      !notifying_q && !(enabled_q ? armed_q && waiting : armed_q || waiting);

endmodule
