# Builds the bitstream and reports in build/alveo_u50, and fails if timing is not met:
#
#     vivado -mode batch -source gateware/boards/alveo_u50/build.tcl [-tclargs FOLDER]

set board [file dirname [file normalize [info script]]]
set root [file normalize $board/../../..]
set output [file normalize [expr {$argc > 0 ? [lindex $argv 0] : "$root/build/alveo_u50"}]]
set part xcu50-fsvh2104-2-e

file mkdir $output/blocks
create_project -in_memory -part $part

proc make_block {name kind settings} {
    create_ip -vendor xilinx.com -library ip -name $kind -module_name $name \
        -dir $::output/blocks -force
    set properties {}
    foreach {setting value} $settings {lappend properties CONFIG.$setting $value}
    set_property -dict $properties [get_ips $name]
    generate_target all [get_ips $name]
    synth_ip [get_ips $name]
}

# The vendor and device numbers are placeholders that nobody has assigned to this card.
make_block u50_pcie_block pcie4c_uscale_plus {
    mode_selection Advanced
    pcie_blk_locn X1Y0
    en_gt_selection true
    select_quad GTY_Quad_227
    PL_LINK_CAP_MAX_LINK_SPEED 8.0_GT/s
    PL_LINK_CAP_MAX_LINK_WIDTH X16
    axisten_if_width 512_bit
    axisten_freq 250
    AXISTEN_IF_EXT_512_CQ_STRADDLE false
    AXISTEN_IF_EXT_512_RQ_STRADDLE false
    AXISTEN_IF_EXT_512_RC_4TLP_STRADDLE true
    axisten_if_enable_client_tag true
    extended_tag_field true
    pf0_dev_cap_max_payload 1024_bytes
    vendor_id 1234
    PF0_DEVICE_ID 5348
    PF0_SUBSYSTEM_VENDOR_ID 1234
    PF0_SUBSYSTEM_ID 5348
    PF0_CLASS_CODE 020000
    PF0_INTERRUPT_PIN NONE
    pf0_bar0_64bit true
    pf0_bar0_prefetchable true
    pf0_bar0_scale Megabytes
    pf0_bar0_size 8
    pf0_bar2_enabled true
    pf0_bar2_type Memory
    pf0_bar2_64bit true
    pf0_bar2_prefetchable true
    pf0_bar2_scale Megabytes
    pf0_bar2_size 8
    pf0_bar4_enabled true
    pf0_bar4_type Memory
    pf0_bar4_64bit true
    pf0_bar4_prefetchable true
    pf0_bar4_scale Gigabytes
    pf0_bar4_size 1
    pf0_msi_enabled false
    pf0_msix_enabled true
    MSI_X_OPTIONS MSI-X_External
    PF0_MSIX_CAP_TABLE_SIZE 000
    PF0_MSIX_CAP_TABLE_BIR BAR_1:0
    PF0_MSIX_CAP_TABLE_OFFSET 00010000
    PF0_MSIX_CAP_PBA_BIR BAR_1:0
    PF0_MSIX_CAP_PBA_OFFSET 00011000
}

make_block u50_cmac_block cmac_usplus {
    CMAC_CAUI4_MODE 1
    NUM_LANES 4x25
    CMAC_CORE_SELECT CMACE4_X0Y4
    GT_GROUP_SELECT X0Y28~X0Y31
    GT_REF_CLK_FREQ 161.1328125
    GT_DRP_CLK 100
    USER_INTERFACE AXIS
    INCLUDE_RS_FEC 1
    TX_FLOW_CONTROL 0
    RX_FLOW_CONTROL 0
    ENABLE_PIPELINE_REG 1
}

foreach folder {rtl card shell boards/common boards/alveo_u50} {
    set list [open $root/gateware/$folder/sources.f]
    foreach name [read $list] {read_verilog -sv [list $root/$name]}
    close $list
}

# Every option but TWO_PORTS: the board has one cage.
synth_design -top u50_top -part $part -verilog_define NIC_OPTIONS=479
source $board/pins.tcl
source $board/timing.tcl

opt_design
place_design
phys_opt_design
route_design
write_checkpoint -force $output/routed.dcp
report_utilization -hierarchical -file $output/area.txt
report_timing_summary -file $output/timing.txt
report_cdc -file $output/crossings.txt

foreach check {-setup -hold} {
    set slack [get_property SLACK [get_timing_paths $check]]
    if {$slack < 0} {error "timing is not met, by $slack ns; see $output/timing.txt"}
}
write_bitstream -force $output/strata_nic.bit
