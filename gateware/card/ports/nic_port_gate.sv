// The last stage before a port's MAC, which adds no cycle. Between frames it holds the stream while
// the switch has paused the port, sends pauses of its own, and throws frames away while the port is
// down or stuck. Pauses are IEEE 802.3's.
//
// A port that has long been unable to send stops asking for pauses. Its receive buffers may be full
// for that very reason, and a ring of such ports would wait for one another for ever.
module nic_port_gate
  import nic_port_pkg::*;
  import nic_wire_pkg::*;
(
    input  logic clk_i,
    input  logic rst_i,
    output logic idle_o,

    input logic [47:0] mac_i,
    input logic        wants_pause_i,
    input logic        obeys_pauses_i,
    input logic        link_up_i,

    input  logic        valid_i,
    output logic        ready_o,
    input  frame_beat_t beat_i,

    output logic        tx_valid_o,
    input  logic        tx_ready_i,
    output frame_beat_t tx_o,
    input  logic        rx_moves_i,  // it only watches what arrives
    input  frame_beat_t rx_i,

    output logic up_o,
    output logic paused_o,
    output logic stalled_o,         // for longer than a few frames take
    output logic stuck_o,           // for longer than any one pause lasts
    output logic usable_o,
    output logic sent_pause_o,
    output logic received_pause_o,
    output logic dropped_o
);
  localparam logic [47:0] PauseAddress = 48'h0180c2000001;
  localparam logic [15:0] ControlPause = 16'h0001;
  localparam logic [15:0] Quanta = 16'd4096;  // each is 64 bytes of the wire's time
  localparam int unsigned RenewalOrder = 11;  // well before those run out
  localparam int unsigned BytesPerCycle = 50;
  localparam int unsigned StalledOrder = 8, SilencedOrder = 13, StuckOrder = 17;

  typedef struct packed {
    logic [15:0] quanta;
    logic [15:0] control;
    logic [15:0] ether_type;
    logic [47:0] source_mac;
    logic [47:0] destination_mac;
  } pause_t;

  // ---- Be paused
  pause_t heard;
  logic [15:0] quanta_q;
  logic [22:0] bytes_left_q;  // negative once the pause is over
  logic rx_first_q;

  assign heard = pause_t'(rx_i.data);
  assign paused_o = !bytes_left_q[22];

  always_ff @(posedge clk_i) begin
    received_pause_o <= 1'b0;
    if (rx_moves_i) begin
      rx_first_q <= rx_i.last;
      quanta_q <= swap16(heard.quanta);
      received_pause_o <= obeys_pauses_i && rx_first_q && rx_i.last && !rx_i.bad &&
          swap48(heard.destination_mac) == PauseAddress &&
          swap16(heard.ether_type) == EtherTypeControl && swap16(heard.control) == ControlPause;
    end
    if (paused_o) bytes_left_q <= bytes_left_q - 23'(BytesPerCycle);
    if (received_pause_o) bytes_left_q <= {1'b0, quanta_q, 6'd0} - 1'b1;
    if (rst_i || !obeys_pauses_i || !up_o) bytes_left_q[22] <= 1'b1;
    if (rst_i) {rx_first_q, received_pause_o} <= 2'b10;
  end

  // ---- Watch for how long nothing could leave
  logic [StuckOrder:0] blocked_q;
  logic silenced_q;

  assign stuck_o = blocked_q[StuckOrder];

  always_ff @(posedge clk_i) begin
    up_o <= link_up_i;
    usable_o <= up_o && !stuck_o;
    if (!stuck_o) blocked_q <= blocked_q + 1'b1;
    if (blocked_q[StalledOrder]) stalled_o <= 1'b1;
    if (blocked_q[SilencedOrder]) silenced_q <= 1'b1;
    if (rst_i || !(paused_o || (tx_valid_o && !tx_ready_i))) begin
      {blocked_q, stalled_o, silenced_q} <= '0;
    end
  end

  // ---- Choose what to do until the next gap between frames
  typedef enum logic [1:0] {
    Passing,
    Holding,
    Dropping,
    Telling
  } mode_e;

  mode_e mode_q, mode_d;
  pause_t told;
  logic [RenewalOrder:0] since_told_q;
  logic inside_q, has_asked_q, asks, between;

  assign asks = wants_pause_i && up_o && !silenced_q;
  assign mode_d = mode_q != Telling && (asks != has_asked_q || since_told_q[RenewalOrder]) ?
      Telling : !usable_o ? Dropping : paused_o ? Holding : Passing;
  assign ready_o = mode_q == Dropping || (mode_q == Passing && tx_ready_i);
  assign tx_valid_o = mode_q == Telling || (mode_q == Passing && valid_i);
  assign between = mode_q == Telling ? tx_ready_i :
      mode_q == Holding || (valid_i ? ready_o && beat_i.last : !inside_q);

  assign tx_o = mode_q == Telling ? '{last: 1'b1, bad: 1'b0, bytes: 7'd60, data: line_t'(told)} :
      beat_i;

  logic [47:0] mac_q;  // the host may change its own while a pause is on show

  assign told = '{
          quanta: has_asked_q ? swap16(Quanta) : '0,
          control: swap16(ControlPause),
          ether_type: swap16(EtherTypeControl),
          source_mac: swap48(mac_q),
          destination_mac: swap48(PauseAddress)
      };

  always_ff @(posedge clk_i) begin
    if (valid_i && ready_o) inside_q <= !beat_i.last;
    if (between) mode_q <= mode_d;
    if (mode_q != Telling) mac_q <= mac_i;
    if (has_asked_q && !since_told_q[RenewalOrder]) since_told_q <= since_told_q + 1'b1;
    if (mode_q == Telling) since_told_q <= '0;
    if (between && mode_d == Telling) has_asked_q <= asks;
    sent_pause_o <= mode_q == Telling && tx_ready_i;
    dropped_o <= mode_q == Dropping && valid_i && beat_i.last;
    if (rst_i) begin
      mode_q <= Passing;
      {inside_q, has_asked_q, since_told_q, sent_pause_o, dropped_o} <= '0;
    end
  end

  assign idle_o = mode_q == mode_d && !has_asked_q && !paused_o && blocked_q == '0 &&
      up_o == link_up_i && usable_o == up_o && !sent_pause_o && !received_pause_o && !dropped_o;

  logic unused;
  assign unused = ^{rx_i, heard.source_mac};
endmodule
