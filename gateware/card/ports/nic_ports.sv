// What stands between the card's one stream of outgoing frames and its MACs: for each port, a queue
// if there are two, and a gate. A card with one port and no congestion control has neither.
module nic_ports
  import nic_options_pkg::*;
  import nic_port_pkg::*;
  import nic_network_pkg::*;
(
    input  logic clk_i,
    input  logic rst_i,
    output logic idle_o,

    input  port_control_t control_i,
    output port_state_t   state_o  [2],

    input  logic        valid_i,
    output logic        ready_o,
    input  logic        port_i,
    input  frame_beat_t beat_i,

    input  logic        [1:0] link_up_i,
    output logic        [1:0] tx_valid_o,
    input  logic        [1:0] tx_ready_i,
    output frame_beat_t       tx_o      [2],
    input  logic        [1:0] rx_moves_i,
    input  frame_beat_t       rx_i      [2]
);
  logic [1:0] ready, usable, queue_idle, gate_idle;

  assign ready_o = ready[HasTwoPorts && port_i];
  assign idle_o  = &{queue_idle, gate_idle};

  for (genvar i = 0; i < 2; i++) begin : gen_port
    frame_beat_t queued;
    lines_t request_lines, reply_lines;
    logic queued_valid, queued_ready, shed;
    logic up, paused, stalled, stuck, sent_pause, received_pause, thrown_away;

    assign state_o[i] = '{
            up: up,
            paused: paused,
            stuck: stuck,
            usable: usable[i],
            request_lines: request_lines,
            reply_lines: reply_lines,
            sent_pause: sent_pause,
            received_pause: received_pause,
            dropped: shed || thrown_away
        };

    if (HasTwoPorts) begin : gen_queue
      nic_port_queue u_queue (
          .clk_i,
          .rst_i,
          .idle_o(queue_idle[i]),
          .valid_i(valid_i && port_i == i),
          .ready_o(ready[i]),
          .beat_i,
          .sheds_i(stalled && usable[1-i]),
          .valid_o(queued_valid),
          .ready_i(queued_ready),
          .beat_o(queued),
          .request_lines_o(request_lines),
          .reply_lines_o(reply_lines),
          .dropped_o(shed)
      );
    end else begin : gen_no_queue
      assign {queued_valid, queued} = i == 0 ? {valid_i, beat_i} : '0;
      assign ready[i] = queued_ready;
      assign queue_idle[i] = 1'b1;
      assign {request_lines, reply_lines, shed} = '0;

      logic unused;
      assign unused = stalled;
    end

    if (HasTwoPorts || (HasCongestion && i == 0)) begin : gen_gate
      nic_port_gate u_gate (
          .clk_i,
          .rst_i,
          .idle_o(gate_idle[i]),
          .mac_i(control_i.mac),
          .wants_pause_i(HasCongestion && control_i.sends_pauses && control_i.crowded[i]),
          .obeys_pauses_i(HasCongestion && control_i.obeys_pauses),
          .link_up_i(link_up_i[i]),
          .valid_i(queued_valid),
          .ready_o(queued_ready),
          .beat_i(queued),
          .tx_valid_o(tx_valid_o[i]),
          .tx_ready_i(tx_ready_i[i]),
          .tx_o(tx_o[i]),
          .rx_moves_i(rx_moves_i[i]),
          .rx_i(rx_i[i]),
          .up_o(up),
          .paused_o(paused),
          .stalled_o(stalled),
          .stuck_o(stuck),
          .usable_o(usable[i]),
          .sent_pause_o(sent_pause),
          .received_pause_o(received_pause),
          .dropped_o(thrown_away)
      );
    end else begin : gen_no_gate
      assign tx_valid_o[i] = queued_valid;
      assign tx_o[i] = queued;
      assign queued_ready = tx_ready_i[i];
      assign gate_idle[i] = 1'b1;
      assign up = i == 0 && link_up_i[i];
      assign usable[i] = up;
      assign {paused, stalled, stuck, sent_pause, received_pause, thrown_away} = '0;

      logic unused;
      assign unused = ^{clk_i, rst_i, control_i, rx_moves_i[i], rx_i[i]};
    end
  end
endmodule
