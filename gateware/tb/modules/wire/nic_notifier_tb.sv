// A burst of signs within one interval, by both ports, from peers, from strangers and for a closed
// channel. Each channel's first mark of each kind counts, and so does every notification.
module nic_notifier_tb
  import nic_abi_pkg::*;
  import nic_pkg::*;
  import nic_network_pkg::*;
  import tb_pkg::*;
(
    input logic clk_i
);
  localparam int Closed = UsedChannels - 1;

  logic rst_i, valid_o, ready_i, notice_o, idle_o;
  logic [1:0] valid_i = '0;
  setup_t setup_i;
  sign_t sign_i[2];
  notification_t notification_o;
  channel_t notice_channel_o;
  events_t events_o;

  nic_notifier u_dut (.*);
  tb_run #(.Rounds(40), .LeastSeen(400)) u_run (clk_i, rst_i, idle_o && valid_i == '0, events_o);
  tb_host u_host (clk_i, setup_i);
  tb_sink #(notification_t) u_out (clk_i, valid_o, ready_i, notification_o);
  tb_scoreboard #(channel_t) u_notices (clk_i, notice_o, notice_channel_o);

  channel_config_t channels[Channels];
  logic [2:0][Channels-1:0] marked;

  function automatic sign_t pick_sign(logic port);
    int channel = pick(0, Closed), way = pick(0, 7);
    sign_t sign = {
      sign_e'(pick(0, 2)), channels[channel].local_qp[23:0], channels[channel].peer_ip
    };
    if (way == 0) sign.source_ip ^= 1 << pick(0, 31);
    if (way == 1) sign.qp ^= 24'(1 << pick(ChannelBits, 23));
    if (way > 1 && channel != Closed &&
        (sign.kind == Notified || !marked[sign.kind][channel])) begin
      marked[sign.kind][channel] = 1'b1;
      if (sign.kind == MarkedRequest) u_out.want({port, channel_t'(channel)});
      else u_notices.want(channel_t'(channel));
      count(CounterNotificationsSent, sign.kind == MarkedRequest);
      count(CounterNotificationsReceived, sign.kind == Notified);
    end
    return sign;
  endfunction

  always @(posedge clk_i) begin
    automatic logic port = one_in(2);
    valid_i <= '0;
    if (begins) begin
      marked = '0;
      unfinished = 30;
      for (int i = 0; i <= Closed; i++) begin
        channels[i] = pick_channel(i);
        u_host.issue(i == Closed ? CommandCloseChannel : CommandOpenChannel, i, channels[i]);
      end
    end else if (unfinished > 0 && configuring == 0 && !setup_i.busy && cycle % 4 == 0) begin
      valid_i[port] <= 1'b1;
      sign_i[port]  <= pick_sign(port);
      unfinished--;
    end
  end
endmodule
